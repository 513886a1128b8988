#ifndef PLAIT_SQL_INTERFACES_TD
#define PLAIT_SQL_INTERFACES_TD

include "mlir/IR/OpBase.td"

def Sql_ScalarOpInterface : OpInterface<"ScalarOpInterface"> {
  let cppNamespace = "::mlir::sql";
  let description = [{ An op that computes one SQL value from others. }];
  let methods = [
    InterfaceMethod<[{
      What holds for the result, given what holds for the operands. `mayRaise`
      in the answer speaks of this op alone.
    }], "::mlir::sql::Facts", "inferFacts",
    (ins "::llvm::ArrayRef<::mlir::sql::Facts>":$operands)>
  ];
}

#endif // PLAIT_SQL_INTERFACES_TD
