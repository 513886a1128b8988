add_mlir_library(PlaitFunctions
  KernelCompilation.cpp
  LoadedKernel.cpp
  MapKernel.cpp
  PluginFunctions.cpp
  Toy.cpp
  ToyCompilation.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitJit
  PlaitLinalgToLLVM
  PlaitRuntime
  PlaitToyFrontend
  PlaitToyToLinalg
  PlaitToyTransforms
)
plait_compiler_library(PlaitFunctions Llvm)
