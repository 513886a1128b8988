add_mlir_dialect_library(PlaitAITransforms
  DropUnused.cpp
  FoldBatchNorm.cpp
  FoldConstants.cpp
  Pipeline.cpp
  SinkTransposes.cpp
  Reliance.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitAIBuilder
)
plait_compiler_library(PlaitAITransforms Linalg)
