add_mlir_library(PlaitRelAnalysis
  Cardinality.cpp
  Comparisons.cpp
  Errors.cpp
  NullRejection.cpp
  RelationFacts.cpp
  Selectivity.cpp
  Uniqueness.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitRel
  PlaitSqlAnalysis
)
plait_compiler_library(PlaitRelAnalysis Ir)
