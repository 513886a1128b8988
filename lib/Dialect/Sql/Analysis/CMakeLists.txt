add_mlir_library(PlaitSqlAnalysis
  ExpressionFacts.cpp
  ScanFilters.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitSql
)
plait_compiler_library(PlaitSqlAnalysis Ir)
