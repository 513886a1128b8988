add_mlir_conversion_library(PlaitAIToSteps
  OutlineSteps.cpp
  SelectKernels.cpp
  SplitLoop.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitAIBuilder
)
plait_compiler_library(PlaitAIToSteps Linalg)
