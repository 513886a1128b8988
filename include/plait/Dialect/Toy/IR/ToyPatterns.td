#ifndef PLAIT_TOY_PATTERNS_TD
#define PLAIT_TOY_PATTERNS_TD

include "mlir/IR/PatternBase.td"
include "plait/Dialect/Toy/IR/ToyOps.td"

def HaveOneType : Constraint<CPred<"$0.getType() == $1.getType()">>;

/// Rules out a fill, and a mistake that inference has yet to report.
def HaveOneCount : Constraint<CPred<"haveOneCount($0.getType(), $1.getType())">>;

def CancelTransposes
    : Pat<(Toy_TransposeOp (Toy_TransposeOp $x)), (replaceWithValue $x)>;

def DropNeedlessReshape
    : Pat<(Toy_ReshapeOp:$result $x), (replaceWithValue $x),
          [(HaveOneType $result, $x)]>;

def MergeReshapes
    : Pat<(Toy_ReshapeOp:$outer (Toy_ReshapeOp:$inner $x)), (Toy_ReshapeOp $x),
          [(HaveOneCount $outer, $inner), (HaveOneCount $inner, $x)]>;

def Reshaped : NativeCodeCall<"$0.reshape(cast<ShapedType>($1.getType()))">;

def ReshapeConstant
    : Pat<(Toy_ReshapeOp:$result (Toy_ConstantOp $value)),
          (Toy_ConstantOp (Reshaped $value, $result)),
          [(HaveOneCount $result, $value)]>;

def HasRank : Constraint<CPred<"isa<RankedTensorType>($0.getType())">>;

def SettleResize
    : Pat<(Toy_ResizeOp:$result $x, $sizes), (Toy_ReshapeOp $x),
          [(HasRank $result)]>;

#endif // PLAIT_TOY_PATTERNS_TD
