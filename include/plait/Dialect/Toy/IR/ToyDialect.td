#ifndef PLAIT_TOY_DIALECT_TD
#define PLAIT_TOY_DIALECT_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"

def Toy_Dialect : Dialect {
  let name = "toy";
  let cppNamespace = "::mlir::toy";
  let summary = "The Toy array language";
  let description = [{
    Every value is an immutable tensor of `f64`, or a struct of such. A number
    is a tensor of rank 0, and any number but 0 is true.

    Functions are generic: their tensors have no rank. `toy-inline` copies each
    function into its callers, and `toy-infer-shapes` then gives every tensor a
    static shape and dissolves the structs.

    `toy.if` and `toy.while` stand in for `scf`'s ops, which demand equal types
    on every edge and so cannot hold a program whose shapes are half known.
  }];
  let hasConstantMaterializer = 1;
  let useDefaultTypePrinterParser = 1;
}

def Toy_StructType : TypeDef<Toy_Dialect, "Struct"> {
  let mnemonic = "struct";
  let summary = "a struct";
  let description = [{ One or more members, each a tensor or a struct. }];
  let parameters = (ins ArrayRefParameter<"::mlir::Type">:$members);
  let assemblyFormat = "`<` $members `>`";
  let genVerifyDecl = 1;
}

def Toy_RangeType : TypeDef<Toy_Dialect, "Range"> {
  let mnemonic = "range";
  let summary = "the bounds of a slice";
}

def Toy_Tensor : Type<CPred<"::mlir::toy::isTensor($_self)">,
                      "a tensor of f64, unranked or of a static shape",
                      "::mlir::TensorType">;
def Toy_Value : AnyTypeOf<[Toy_Tensor, Toy_StructType]>;
def Toy_Subscript : AnyTypeOf<[Toy_Tensor, Toy_RangeType]>;

#endif // PLAIT_TOY_DIALECT_TD
