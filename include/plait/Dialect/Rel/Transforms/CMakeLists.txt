set(LLVM_TARGET_DEFINITIONS Passes.td)
mlir_tablegen(Passes.h.inc -gen-pass-decls -name RelOptimizer)
add_public_tablegen_target(MLIRRelPassesIncGen)
add_dependencies(mlir-headers MLIRRelPassesIncGen)
