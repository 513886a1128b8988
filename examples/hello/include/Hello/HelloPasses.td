#ifndef HELLO_PASSES_TD
#define HELLO_PASSES_TD

include "mlir/Pass/PassBase.td"

def LowerToAffine : Pass<"hello-to-affine", "::mlir::ModuleOp"> {
  let summary = "Makes tensors memrefs, and computations affine loops";
  let description = [{
    Constants become globals, and functions take and return memrefs. Of this
    dialect, only `hello.print` and `hello.world` are left.
  }];
  let dependentDialects = ["::mlir::affine::AffineDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect"];
}

def LowerToLLVM : Pass<"hello-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Leaves only the llvm dialect";
  let description = [{
    Expects what `hello-to-affine` produces, among any ops of `affine`, `arith`,
    `cf`, `func`, `memref` and `scf`. Printing becomes calls of `printf`. A
    `main` without a result returns 0, as the exit status.
  }];
  let dependentDialects = ["::mlir::affine::AffineDialect",
                           "::mlir::cf::ControlFlowDialect",
                           "::mlir::LLVM::LLVMDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect"];
}

#endif // HELLO_PASSES_TD
