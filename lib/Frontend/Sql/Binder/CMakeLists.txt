add_mlir_library(PlaitSqlFrontend
  Arithmetic.cpp
  BindAggregate.cpp
  BindExpression.cpp
  BindFrom.cpp
  BindGroupBy.cpp
  BindQuery.cpp
  BindSelect.cpp
  BindStatement.cpp
  Coercion.cpp
  Comparison.cpp
  Functions.cpp
  RelationBuilder.cpp
  ScalarBuilder.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitCatalog
  PlaitRel
  PlaitSqlParser
)
plait_compiler_library(PlaitSqlFrontend Ir)
