add_mlir_dialect_library(PlaitOperateTransforms
  PushFiltersIntoScans.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitOperate
)
plait_compiler_library(PlaitOperateTransforms Llvm)
