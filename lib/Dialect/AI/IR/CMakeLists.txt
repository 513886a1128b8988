add_mlir_dialect_library(PlaitAI
  AIDialect.cpp
  AIOps.cpp
  TabularOps.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  MLIR
  PlaitCatalog
)
plait_compiler_library(PlaitAI Linalg)
