add_mlir_library(PlaitModels
  Assembler.cpp
  Program.cpp
  ProgramCompilation.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitAIToLinalg
  PlaitAIToSteps
  PlaitAITransforms
  PlaitFunctions
  PlaitLayers
  PlaitOnnxFrontend
)
plait_compiler_library(PlaitModels Linalg)
