add_mlir_dialect_library(PlaitSql
  Expressions.cpp
  InferFacts.cpp
  Invoke.cpp
  SqlDialect.cpp
  SqlFolders.cpp
  SqlOps.cpp
  SqlTypes.cpp
  SqlWindows.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  MLIR
  PlaitCatalog
)
plait_compiler_library(PlaitSql Ir)
