set(LLVM_TARGET_DEFINITIONS Passes.td)
mlir_tablegen(Passes.h.inc -gen-pass-decls -name Cluster)
add_public_tablegen_target(MLIRClusterPassesIncGen)
add_dependencies(mlir-headers MLIRClusterPassesIncGen)
