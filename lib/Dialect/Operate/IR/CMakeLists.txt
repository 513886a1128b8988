add_mlir_dialect_library(PlaitOperate
  OperateDialect.cpp
  OperateOps.cpp
  Pipeline.cpp
  RowLayout.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitSqlAnalysis
)
plait_compiler_library(PlaitOperate Llvm)
