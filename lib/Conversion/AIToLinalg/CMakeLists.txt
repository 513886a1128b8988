add_mlir_conversion_library(PlaitAIToLinalg
  AIToLinalg.cpp
  Layers.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitAIBuilder
)
plait_compiler_library(PlaitAIToLinalg Linalg)
