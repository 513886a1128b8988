#ifndef HELLO_DIALECT_TD
#define HELLO_DIALECT_TD

include "mlir/IR/OpBase.td"

def Hello_Dialect : Dialect {
  let name = "hello";
  let cppNamespace = "::hello";
  let summary = "A small dialect to copy";
  let description = [{
    Constant tensors, polynomials and printing. An op that reads a tensor also
    takes a memref, which is what `hello-to-affine` makes of one.
  }];
  // The rewrite in HelloPatterns.td makes an op of this dialect.
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

class Hello_Op<string mnemonic, list<Trait> traits = []>
    : Op<Hello_Dialect, mnemonic, traits>;

def Hello_Array
    : AnyTypeOf<[StaticShapeTensorOf<[F64]>, StaticShapeMemRefOf<[F64]>],
                "tensor or memref of f64 with a static shape",
                "::mlir::ShapedType">;

#endif // HELLO_DIALECT_TD
