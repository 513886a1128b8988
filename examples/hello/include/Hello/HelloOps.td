#ifndef HELLO_OPS_TD
#define HELLO_OPS_TD

include "Hello/HelloDialect.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Hello_ConstantOp
    : Hello_Op<"constant", [Pure, AllTypesMatch<["value", "result"]>]> {
  let summary = "Makes a tensor of an attribute";
  let arguments = (ins F64ElementsAttr:$value);
  let results = (outs StaticShapeTensorOf<[F64]>:$result);
  let assemblyFormat = "attr-dict $value";
}

def Hello_PolynomialOp : Hello_Op<"polynomial"> {
  let summary = "Evaluates a polynomial";
  let description = [{
    The coefficients are a vector of at least one number, with that of the
    highest power first. So `[2, 0, 1]` is `2 * x * x + 1`.
  }];
  let arguments = (ins Arg<Hello_Array, "", [MemRead]>:$coefficients, F64:$x);
  let results = (outs F64:$result);
  let assemblyFormat = "$coefficients `at` $x attr-dict `:` type($coefficients)";
  let hasVerifier = 1;
  let hasCanonicalizer = 1;
}

// The next two declare no effects, so MLIR assumes any, and never erases them.

def Hello_PrintOp : Hello_Op<"print"> {
  let summary = "Prints a tensor";
  let description = [{
    As Toy does: `%f ` for each element, and a line for each row.
  }];
  let arguments = (ins Hello_Array:$input);
  let assemblyFormat = "$input attr-dict `:` type($input)";
}

def Hello_WorldOp : Hello_Op<"world"> {
  let summary = "Prints `Hello, World!`";
  let assemblyFormat = "attr-dict";
}

#endif // HELLO_OPS_TD
