add_mlir_library(PlaitRelAnalysis
  NullRejection.cpp
  RelationFacts.cpp

  PARTIAL_SOURCES_INTENDED
  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitRel
  PlaitSqlAnalysis
)
plait_compiler_library(PlaitRelAnalysis Ir)
