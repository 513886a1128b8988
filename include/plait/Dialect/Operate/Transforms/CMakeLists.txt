set(LLVM_TARGET_DEFINITIONS Passes.td)
mlir_tablegen(Passes.h.inc -gen-pass-decls -name Operate)
add_public_tablegen_target(MLIROperatePassesIncGen)
add_dependencies(mlir-headers MLIROperatePassesIncGen)
