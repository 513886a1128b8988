add_mlir_dialect_library(MLIRHello
  HelloDialect.cpp
  HelloOps.cpp
  LowerToAffine.cpp
  LowerToLLVM.cpp

  DISABLE_INSTALL
  DEPENDS
  MLIRHelloOpsIncGen
  MLIRHelloExtrasIncGen

  # The shared MLIR, and never MLIRIR or another of the static archives.
  LINK_LIBS PUBLIC
  Plait::MLIR
)
