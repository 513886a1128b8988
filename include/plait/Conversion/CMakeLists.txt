set(LLVM_TARGET_DEFINITIONS Passes.td)
mlir_tablegen(Passes.h.inc -gen-pass-decls -name PlaitConversion)
add_public_tablegen_target(MLIRPlaitConversionPassesIncGen)
add_dependencies(mlir-headers MLIRPlaitConversionPassesIncGen)
