#ifndef PLAIT_TOY_ENUMS_TD
#define PLAIT_TOY_ENUMS_TD

include "mlir/IR/EnumAttr.td"

/// Numbers the names in order. Each is also a function of the language.
class Toy_Enum<string name, string summary, list<string> names>
    : I32EnumAttr<name, summary, !foreach(i, !range(names),
        I32EnumAttrCase<!toupper(!substr(names[i], 0, 1)) # !substr(names[i], 1),
                        i, names[i]>)> {
  let cppNamespace = "::mlir::toy";
}

// `arityOf` relies on the order: one operand up to `pow`, two up to `where`.
def Toy_Function : Toy_Enum<"Function", "a function of single numbers", [
  "negative", "not", "abs", "sqrt", "cbrt", "floor", "ceil", "round", "isnan",
  "exp", "expm1", "log", "log2", "log10", "log1p", "erf",
  "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh",
  "pow", "atan2", "mod", "minimum", "maximum", "and", "or",
  "lt", "le", "gt", "ge", "eq", "ne",
  "where"]>;

def Toy_Reduction : Toy_Enum<"Reduction", "a reduction", [
  "sum", "prod", "mean", "min", "max", "argmin", "argmax"]>;

#endif // PLAIT_TOY_ENUMS_TD
