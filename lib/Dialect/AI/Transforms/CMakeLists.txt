add_mlir_dialect_library(PlaitAITransforms
  DropUnused.cpp
  Pipeline.cpp
  Reliance.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitAIBuilder
)
plait_compiler_library(PlaitAITransforms Linalg)
