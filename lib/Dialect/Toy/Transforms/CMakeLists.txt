add_mlir_dialect_library(PlaitToyTransforms
  InferShapes.cpp
  InlineCalls.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitToy
)
plait_compiler_library(PlaitToyTransforms Ir)
