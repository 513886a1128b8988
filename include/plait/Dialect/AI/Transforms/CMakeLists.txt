set(LLVM_TARGET_DEFINITIONS Passes.td)
mlir_tablegen(Passes.h.inc -gen-pass-decls -name AI)
add_public_tablegen_target(MLIRAIPassesIncGen)
add_dependencies(mlir-headers MLIRAIPassesIncGen)
