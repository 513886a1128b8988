#ifndef PLAIT_REL_ENUMS_TD
#define PLAIT_REL_ENUMS_TD

include "mlir/IR/EnumAttr.td"

class Rel_Enum<string name, string summary, list<I32EnumAttrCase> cases>
    : I32EnumAttr<name, summary, cases> {
  let cppNamespace = "::mlir::rel";
}

def Rel_JoinKind : Rel_Enum<"JoinKind", "a kind of join", [
    I32EnumAttrCase<"Inner", 0, "inner">, I32EnumAttrCase<"Left", 1, "left">,
    I32EnumAttrCase<"Full", 2, "full">, I32EnumAttrCase<"Semi", 3, "semi">,
    I32EnumAttrCase<"Anti", 4, "anti">, I32EnumAttrCase<"Mark", 5, "mark">,
    I32EnumAttrCase<"Single", 6, "single">]>;

def Rel_AggregateKind : Rel_Enum<"AggregateKind", "an aggregate function", [
    I32EnumAttrCase<"Count", 0, "count">, I32EnumAttrCase<"Sum", 1, "sum">,
    I32EnumAttrCase<"Min", 2, "min">, I32EnumAttrCase<"Max", 3, "max">,
    I32EnumAttrCase<"Any", 4, "any">, I32EnumAttrCase<"Kernel", 5, "kernel">]>;

#endif // PLAIT_REL_ENUMS_TD
