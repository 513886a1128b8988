#ifndef HELLO_PATTERNS_TD
#define HELLO_PATTERNS_TD

include "Hello/HelloOps.td"
include "mlir/Dialect/Arith/IR/ArithOps.td"
include "mlir/IR/PatternBase.td"

def HasOneElement : Constraint<CPred<"$0.getNumElements() == 1">>;
def OnlyElement : NativeCodeCall<"$0.getSplatValue<::mlir::FloatAttr>()">;

/// A polynomial of degree 0 is its one coefficient.
def FoldDegreeZero
    : Pat<(Hello_PolynomialOp (Hello_ConstantOp $coefficients), $x),
          (Arith_ConstantOp (OnlyElement $coefficients)),
          [(HasOneElement $coefficients)]>;

#endif // HELLO_PATTERNS_TD
