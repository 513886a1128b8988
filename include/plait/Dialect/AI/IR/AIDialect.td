#ifndef PLAIT_AI_DIALECT_TD
#define PLAIT_AI_DIALECT_TD

include "mlir/IR/OpBase.td"

def AI_Dialect : Dialect {
  let name = "ai";
  let cppNamespace = "::mlir::ai";
  let summary = "What trained models do that linalg does not say well";
  let description = [{
    An op is here only if a pass must recognise it, to fold it into another or to
    give it a kernel of its own. All else of a model is `linalg.generic`.

    Every tensor has a static shape. Integers are signless, a boolean is an `i8`
    of 0 or 1, and a string is an `i128` that holds a `plait::StringView`.
    Images have their channels last, where SIMD lanes want them.
  }];
  let dependentDialects = ["arith::ArithDialect"];
  let hasConstantMaterializer = 1;
}

class AI_Op<string mnemonic, list<Trait> traits = []>
    : Op<AI_Dialect, mnemonic, traits> {
  let assemblyFormat =
      "operands attr-dict `:` functional-type(operands, results)";
}

def AI_Element : AnyTypeOf<[I8, I16, I32, I64, I<128>, F32, F64]>;
def AI_Tensor : StaticShapeTensorOf<[AI_Element]>;
def AI_Floats : StaticShapeTensorOf<[F32, F64]>;
def AI_Numbers : StaticShapeTensorOf<[I32, I64, F32, F64]>;

class AI_FloatsOfRank<int rank>
    : Type<And<[AI_Floats.predicate, HasAnyRankOfPred<[rank]>]>,
           "a static tensor of f32 or f64 of rank " # rank,
           "::mlir::RankedTensorType">;

/// One positive number for the height, and one for the width.
def AI_Pair : ConfinedAttr<DenseI64ArrayAttr, [
    DenseArrayCount<2>, DenseArrayStrictlyPositive<DenseI64ArrayAttr>]>;
/// Top, left, bottom and right.
def AI_Pads : ConfinedAttr<DenseI64ArrayAttr, [
    DenseArrayCount<4>, DenseArrayNonNegative<DenseI64ArrayAttr>]>;

#endif // PLAIT_AI_DIALECT_TD
