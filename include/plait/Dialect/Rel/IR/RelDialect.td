#ifndef PLAIT_REL_DIALECT_TD
#define PLAIT_REL_DIALECT_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"

def Rel_Dialect : Dialect {
  let name = "rel";
  let cppNamespace = "::mlir::rel";
  let summary = "Relational algebra";
  let description = [{
    Each op takes relations and gives one. A relation's columns are not in its
    type: ops name them with `#sql.column` attributes, so that moving an op
    changes nothing above it.

    A query is a tree. A relation has one user, unless all its users are
    `rel.reference` ops.
  }];
  let dependentDialects = ["::mlir::sql::SqlDialect"];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
}

def Rel_RelationType : TypeDef<Rel_Dialect, "Relation"> {
  let mnemonic = "relation";
  let summary = "a bag of rows";
}

#endif // PLAIT_REL_DIALECT_TD
