add_mlir_library(PlaitCompiler
  BufferOptions.cpp
  CodeGeneration.cpp
  Compiler.cpp
  Kernels.cpp
  Origins.cpp
  PlanAssembler.cpp
  PlanFamily.cpp
  Registration.cpp
  WordExpression.cpp
  WordPlan.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitAITransforms
  PlaitFunctions
  PlaitJit
  PlaitOperateToLLVM
  PlaitOperateTransforms
  PlaitRelToOperate
  PlaitRelTransforms
  PlaitRuntime
)
plait_compiler_library(PlaitCompiler Llvm)
