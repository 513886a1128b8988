#ifndef PLAIT_REL_INTERFACES_TD
#define PLAIT_REL_INTERFACES_TD

include "mlir/IR/OpBase.td"

def Rel_OperatorInterface : OpInterface<"OperatorInterface"> {
  let cppNamespace = "::mlir::rel";
  let description = [{ An op whose one result is a relation. }];
  let methods = [
    InterfaceMethod<"Adds the columns of the result.",
      "void", "collectResultColumns", (ins "::mlir::sql::ColumnSet &":$columns)>,
    InterfaceMethod<"Adds the columns that this op itself reads.",
      "void", "collectReadColumns", (ins "::mlir::sql::ColumnSet &":$columns)>
  ];
}

#endif // PLAIT_REL_INTERFACES_TD
