add_mlir_library(PlaitCompiler
  BufferOptions.cpp
  CodeGeneration.cpp
  Compiler.cpp
  Kernels.cpp
  Origins.cpp
  PlanAssembler.cpp
  PlanFamily.cpp
  Plugins.cpp
  Registration.cpp
  WordExpression.cpp
  WordPlan.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitAITransforms
  PlaitClusterTransforms
  PlaitFunctions
  PlaitJit
  PlaitLayers
  PlaitOperateToLLVM
  PlaitOperateTransforms
  PlaitRelToOperate
  PlaitRelTransforms
  PlaitRuntime
)
plait_compiler_library(PlaitCompiler Llvm)
set_property(SOURCE Plugins.cpp APPEND PROPERTY
  COMPILE_DEFINITIONS PLAIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(PlaitCompiler PRIVATE ${CMAKE_DL_LIBS})
