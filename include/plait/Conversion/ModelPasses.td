#ifndef PLAIT_MODEL_PASSES_TD
#define PLAIT_MODEL_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertAIToLinalg : Pass<"convert-ai-to-linalg", "ModuleOp"> {
  let summary = "Spells the ai ops as linalg.generic, scf and arith";
  let description = [{
    Produces tensor functions, as `convert-toy-to-linalg` does. Transposes,
    reshapes and concatenations become copies, so no buffer is a view of another.
    `ai.custom_op` stays, as only a program of steps can call a kernel.
  }];
  let options = [Option<"keepReshapes", "keep-reshapes", "bool", "false",
                        "Leave ai.reshape, which costs nothing between steps">];
  let dependentDialects = [
    "AIDialect", "arith::ArithDialect", "cf::ControlFlowDialect",
    "linalg::LinalgDialect", "LLVM::LLVMDialect", "math::MathDialect",
    "scf::SCFDialect", "tensor::TensorDialect"];
}

def SelectKernels : Pass<"ai-select-kernels", "ModuleOp"> {
  let summary = "Gives layers to the precompiled kernels";
  let description = [{
    Replaces convolutions, pools, softmaxes and layer norms, and all but small
    products, transposes and concatenations, by an `ai.custom_op` of a `plait.`
    kernel. A product or a convolution takes in the bias, the residual sum and the
    clamp that follow it, and a product the transposes around it. Only those two
    have kernels for `f64`.
  }];
  let dependentDialects = ["AIDialect"];
}

def OutlineSteps : Pass<"ai-outline-steps", "ModuleOp"> {
  let summary = "Cuts a function into steps that are compiled apart";
  let description = [{
    Expects what `convert-ai-to-linalg{keep-reshapes}` produces. Leaves in each
    function only constants, `ai.reshape`, `ai.custom_op` and calls of new
    tensor functions, the steps. Weights are the steps' parameters, so that they
    never pass through LLVM, and equal layers give equal steps.

    A large `linalg.generic` is a step of its own, marked with the `ai.work` that
    threads may share. Small ops go together. Steps that take only constants
    come first, and share none of their ops with the rest.
  }];
  let dependentDialects = ["bufferization::BufferizationDialect"];
}

def SplitLoop : Pass<"kernel-split-loop", "ModuleOp"> {
  let summary = "Lets threads share a step";
  let description = [{
    Expects row functions of affine loops. One that has `ai.work` and is a single
    nest gets two last parameters, which bound one of its loops. Its attribute
    `ai.extent` says how far that loop ran before.
  }];
  let dependentDialects = ["arith::ArithDialect", "memref::MemRefDialect"];
}

#endif // PLAIT_MODEL_PASSES_TD
