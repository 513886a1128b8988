#ifndef PLAIT_OPERATE_ENUMS_TD
#define PLAIT_OPERATE_ENUMS_TD

include "mlir/IR/EnumAttr.td"

class Operate_Enum<string name, string summary, list<I32EnumAttrCase> cases>
    : I32EnumAttr<name, summary, cases> {
  let cppNamespace = "::mlir::operate";
}

def Operate_Accumulator : Operate_Enum<"Accumulator", "an accumulator", [
    I32EnumAttrCase<"Count", 0, "count">, I32EnumAttrCase<"Sum", 1, "sum">,
    I32EnumAttrCase<"Min", 2, "min">, I32EnumAttrCase<"Max", 3, "max">,
    I32EnumAttrCase<"Any", 4, "any">, I32EnumAttrCase<"Kernel", 5, "kernel">]>;

def Operate_ProbeKind : Operate_Enum<"ProbeKind", "a kind of probe", [
    I32EnumAttrCase<"Inner", 0, "inner">, I32EnumAttrCase<"Outer", 1, "outer">,
    I32EnumAttrCase<"Semi", 2, "semi">, I32EnumAttrCase<"Anti", 3, "anti">,
    I32EnumAttrCase<"Mark", 4, "mark">, I32EnumAttrCase<"Any", 5, "any">,
    I32EnumAttrCase<"In", 6, "in">, I32EnumAttrCase<"Single", 7, "single">,
    I32EnumAttrCase<"Flag", 8, "flag">]>;

#endif // PLAIT_OPERATE_ENUMS_TD
