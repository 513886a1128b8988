add_mlir_library(PlaitCompiler
  CodeGeneration.cpp
  Compiler.cpp
  PlanAssembler.cpp
  Registration.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitJit
  PlaitOperateToLLVM
  PlaitOperateTransforms
  PlaitRelToOperate
  PlaitRelTransforms
  PlaitRuntime
)
plait_compiler_library(PlaitCompiler Llvm)
