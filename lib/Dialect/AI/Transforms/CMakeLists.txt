add_mlir_dialect_library(PlaitAITransforms
  DropUnused.cpp
  Pipeline.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitAI
)
plait_compiler_library(PlaitAITransforms Linalg)
