add_mlir_dialect(HelloOps hello)

set(LLVM_TARGET_DEFINITIONS HelloPatterns.td)
mlir_tablegen(HelloPatterns.cpp.inc -gen-rewriters)
set(LLVM_TARGET_DEFINITIONS HelloPasses.td)
mlir_tablegen(HelloPasses.h.inc -gen-pass-decls -name Hello)
add_public_tablegen_target(MLIRHelloExtrasIncGen)

add_mlir_doc(HelloOps HelloDialect Hello/ -gen-dialect-doc)
add_mlir_doc(HelloPasses HelloPasses Hello/ -gen-pass-doc)
