#ifndef PLAIT_SQL_ENUMS_TD
#define PLAIT_SQL_ENUMS_TD

include "mlir/IR/EnumAttr.td"

def Sql_Predicate : I32EnumAttr<"Predicate", "a comparison", [
    I32EnumAttrCase<"Eq", 0, "eq">, I32EnumAttrCase<"Ne", 1, "ne">,
    I32EnumAttrCase<"Lt", 2, "lt">, I32EnumAttrCase<"Le", 3, "le">,
    I32EnumAttrCase<"Gt", 4, "gt">, I32EnumAttrCase<"Ge", 5, "ge">,
    I32EnumAttrCase<"NotDistinct", 6, "not_distinct">]> {
  let cppNamespace = "::mlir::sql";
}

#endif // PLAIT_SQL_ENUMS_TD
