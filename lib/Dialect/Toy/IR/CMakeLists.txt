add_mlir_dialect_library(PlaitToy
  Shapes.cpp
  ToyDialect.cpp
  ToyFolders.cpp
  ToyOps.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  MLIR
)
plait_compiler_library(PlaitToy Ir)
