add_mlir_conversion_library(PlaitToyToLinalg
  Elementwise.cpp
  Tensors.cpp
  ToyToLinalg.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitToy
)
plait_compiler_library(PlaitToyToLinalg Linalg)
