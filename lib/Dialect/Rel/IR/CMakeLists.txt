add_mlir_dialect_library(PlaitRel
  Columns.cpp
  RelDialect.cpp
  RelOps.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitSql
)
plait_compiler_library(PlaitRel Ir)
