set(LLVM_TARGET_DEFINITIONS Passes.td)
mlir_tablegen(Passes.h.inc -gen-pass-decls -name Toy)
add_public_tablegen_target(MLIRToyPassesIncGen)
add_dependencies(mlir-headers MLIRToyPassesIncGen)
