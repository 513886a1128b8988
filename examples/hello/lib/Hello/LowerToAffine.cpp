#include "Hello/HelloOps.h"
#include "Hello/HelloPasses.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;

namespace hello {

#define GEN_PASS_DEF_LOWERTOAFFINE
#include "Hello/HelloPasses.h.inc"

namespace {

/// A constant lies in a global, so nothing is allocated or copied.
struct LowerConstant final : OpConversionPattern<ConstantOp> {
  LowerConstant(const TypeConverter &types, SymbolTable &symbols)
      : OpConversionPattern(types, symbols.getOp()->getContext()),
        symbols(symbols) {}

  LogicalResult
  matchAndRewrite(ConstantOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    const auto type = typeConverter->convertType<MemRefType>(op.getType());
    OpBuilder detached(op.getContext());
    auto global = memref::GlobalOp::create(
        detached, op.getLoc(), "constant", detached.getStringAttr("private"),
        type, op.getValue(), /*constant=*/true, /*alignment=*/nullptr);
    // The table renames it if the name is taken.
    const StringAttr name = symbols.insert(global);
    rewriter.replaceOpWithNewOp<memref::GetGlobalOp>(op, type, name.getValue());
    return success();
  }

  SymbolTable &symbols;
};

/// Horner's rule, as a loop that carries the sum.
struct LowerPolynomial final : OpConversionPattern<PolynomialOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(PolynomialOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    // The adaptor has the operands as they are after conversion.
    const Value coefficients = adaptor.getCoefficients();
    const int64_t count = op.getCoefficients().getType().getNumElements();
    const Value first = affine::AffineLoadOp::create(
        rewriter, op.getLoc(), coefficients, rewriter.getConstantAffineMap(0),
        ValueRange());
    rewriter.replaceOpWithNewOp<affine::AffineForOp>(
        op, /*lowerBound=*/1, count, /*step=*/1, first,
        [&](OpBuilder &b, Location loc, Value i, ValueRange sum) {
          Value next = affine::AffineLoadOp::create(b, loc, coefficients, i);
          Value scaled = arith::MulFOp::create(b, loc, sum[0], adaptor.getX());
          next = arith::AddFOp::create(b, loc, scaled, next);
          affine::AffineYieldOp::create(b, loc, next);
        });
    return success();
  }
};

/// Printing waits for the next pass; here it only gets a memref.
struct ConvertPrint final : OpConversionPattern<PrintOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(PrintOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    rewriter.replaceOpWithNewOp<PrintOp>(op, adaptor.getInput());
    return success();
  }
};

struct LowerToAffine final : impl::LowerToAffineBase<LowerToAffine> {
  void runOnOperation() override {
    MLIRContext *context = &getContext();
    // Later conversions are tried first.
    TypeConverter types;
    types.addConversion([](Type type) { return type; });
    types.addConversion([](RankedTensorType type) {
      return MemRefType::get(type.getShape(), type.getElementType());
    });

    ConversionTarget target(*context);
    target.addIllegalDialect<HelloDialect>();
    target.addLegalOp<WorldOp>();
    target.addDynamicallyLegalOp<func::FuncOp>([&](func::FuncOp function) {
      return types.isSignatureLegal(function.getFunctionType());
    });
    const auto hasNoTensor = [&](Operation *op) { return types.isLegal(op); };
    target.addDynamicallyLegalOp<PrintOp>(hasNoTensor);
    target.markUnknownOpDynamicallyLegal(hasNoTensor);

    SymbolTable symbols(getOperation());
    RewritePatternSet patterns(context);
    patterns.add<LowerConstant>(types, symbols);
    patterns.add<ConvertPrint, LowerPolynomial>(types, context);
    populateFunctionOpInterfaceTypeConversionPattern<func::FuncOp>(patterns,
                                                                   types);
    populateCallOpTypeConversionPattern(patterns, types);
    populateReturnOpTypeConversionPattern(patterns, types);
    if (failed(
            applyFullConversion(getOperation(), target, std::move(patterns))))
      signalPassFailure();
  }
};

} // namespace
} // namespace hello
