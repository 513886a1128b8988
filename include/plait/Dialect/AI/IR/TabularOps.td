#ifndef PLAIT_AI_TABULAR_OPS_TD
#define PLAIT_AI_TABULAR_OPS_TD

include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "plait/Dialect/AI/IR/AIDialect.td"

def AI_FloatVectorAttr : ElementsAttrBase<
    CPred<[{::llvm::isa<::mlir::DenseFPElementsAttr>($_self) &&
            ::llvm::cast<::mlir::ElementsAttr>($_self).getShapedType().getRank() == 1}]>,
    "dense floats of rank 1"> {
  let storageType = "::mlir::DenseFPElementsAttr";
  let returnType = "::mlir::DenseFPElementsAttr";
  let convertFromStorage = "$_self";
}

def AI_TreeEnsembleOp
    : AI_Op<"tree_ensemble", [Pure, SameOperandsAndResultElementType]> {
  let summary = "Combines the leaves that each row reaches in some trees";
  let description = [{
    Takes `[rows, features]`, and gives `[rows, targets]`.

    A node is named by a number: branch `i` by `i`, and leaf `i` by `-1 - i`.
    Branch `i` compares feature `features[i]` with `thresholds[i]`, and goes on
    to `if_true[i]` or `if_false[i]`. `tests[i]` is 0 to 5 for `<=`, `<`, `>=`,
    `>`, `==` and `!=`. A NaN passes the test exactly if `nan_passes[i]`.
    Branches lead only to later ones, and may share them.

    Each weight belongs to one of the `leaves` and one of the `targets`. The
    `aggregate` of a target's weights is their `sum`, `min` or `max`, and 0 if
    the row reaches none.

    ```mlir
    %y = ai.tree_ensemble %x {
        roots = array<i32: 0>, features = array<i32: 2>, tests = array<i8: 0>,
        thresholds = dense<0.5> : tensor<1xf32>, nan_passes = array<i1: false>,
        if_true = array<i32: -1>, if_false = array<i32: -2>,
        leaves = array<i32: 0, 1>, targets = array<i32: 0, 0>,
        weights = dense<[1.0, 2.0]> : tensor<2xf32>, aggregate = "sum"}
        : (tensor<1x3xf32>) -> tensor<1x1xf32>
    ```
  }];
  let arguments = (ins AI_FloatsOfRank<2>:$input, DenseI32ArrayAttr:$roots,
                       DenseI32ArrayAttr:$features, DenseI8ArrayAttr:$tests,
                       AI_FloatVectorAttr:$thresholds,
                       DenseBoolArrayAttr:$nan_passes,
                       DenseI32ArrayAttr:$if_true, DenseI32ArrayAttr:$if_false,
                       DenseI32ArrayAttr:$leaves, DenseI32ArrayAttr:$targets,
                       AI_FloatVectorAttr:$weights, StrAttr:$aggregate);
  let results = (outs AI_FloatsOfRank<2>:$result);
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    enum Test : int8_t { AtMost, Below, AtLeast, Above, Equal, Unequal };
  }];
}

def AI_FillMissingOp : AI_Op<"fill_missing", [
    Pure, SameOperandsAndResultElementType,
    AllTypesMatch<["input", "result"]>]> {
  let summary = "Replaces each NaN by the fill for its place on the last axis";
  let description = [{
    Like a tree, this is a rule for missing values: SQL passes a NULL as NaN
    only where it meets one.
  }];
  let arguments = (ins AI_Floats:$input, AI_FloatsOfRank<1>:$fills);
  let results = (outs AI_Floats:$result);
  let hasVerifier = 1;
}

#endif // PLAIT_AI_TABULAR_OPS_TD
