#ifndef PLAIT_TOY_INTERFACES_TD
#define PLAIT_TOY_INTERFACES_TD

include "mlir/IR/OpBase.td"

def Toy_ShapeInference : OpInterface<"ShapeInference"> {
  let cppNamespace = "::mlir::toy";
  let description = [{
    An op whose operands decide the shape of its one result. The same method
    verifies the op once all its types have ranks, so each rule is written once.
  }];
  let methods = [
    InterfaceMethod<[{
      Every tensor operand has a rank. Operands that do not fit are the user's
      mistake, and get a diagnostic in the language's terms.
    }], "::mlir::FailureOr<::mlir::toy::Shape>", "inferShape">
  ];
  let verify = [{ return ::mlir::toy::verifyShape($_op); }];
  // That runs it after the op's own verifier, on which `inferShape` relies.
  let verifyWithRegions = 1;
}

#endif // PLAIT_TOY_INTERFACES_TD
