add_mlir_conversion_library(PlaitRelToOperate
  Aggregates.cpp
  Buffers.cpp
  Joins.cpp
  OpenPipeline.cpp
  Recursion.cpp
  RelToOperate.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitOperate
  PlaitRelAnalysis
)
plait_compiler_library(PlaitRelToOperate Llvm)
