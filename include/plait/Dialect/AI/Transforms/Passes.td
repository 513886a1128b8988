#ifndef PLAIT_AI_PASSES_TD
#define PLAIT_AI_PASSES_TD

include "mlir/Pass/PassBase.td"

def FoldConstants : Pass<"ai-fold-constants", "ModuleOp"> {
  let summary = "Computes small tensors that depend only on constants";
  let description = [{
    It interprets `linalg.generic`s with the folders of their ops, and copies for
    transposes, reshapes and concatenations. Large ones would take too long so;
    a program of steps runs those once, as compiled code.
  }];
  let dependentDialects = ["arith::ArithDialect"];
}

def SinkTransposes : Pass<"ai-sink-transposes", "ModuleOp"> {
  let summary = "Moves transposes past element-wise ops, until they cancel";
  let description = [{
    ONNX has channels first and the dialect has them last, so the importer puts a
    transpose on each side of every layer. After this pass a network has one at
    its start, and at most one at its end.
  }];
  let dependentDialects = ["AIDialect", "tensor::TensorDialect"];
}

def FoldBatchNorm : Pass<"ai-fold-batch-norm", "ModuleOp"> {
  let summary = "Folds a batch norm into the convolution before it";
  let description = [{
    The weights and the statistics must be constants, and nothing else may use the
    convolution.
  }];
  let dependentDialects = ["arith::ArithDialect"];
}

def DropUnused : Pass<"ai-drop-unused", "ModuleOp"> {
  let summary = "Erases all that no result of a function depends on";
  let description = [{
    Unlike canonicalization, it also erases an op that holds a `cf.assert`: an
    index that is out of range matters only if its element does.
  }];
}

#endif // PLAIT_AI_PASSES_TD
