#include "plait/Conversion/ModelPasses.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::ai {

#define GEN_PASS_DEF_SPLITLOOP
#include "plait/Conversion/ModelPasses.h.inc"

/// The outermost loop that is long enough to balance threads, else the longest.
static affine::AffineForOp chooseLoop(func::FuncOp function) {
  constexpr int64_t kLongEnough = 16;
  affine::AffineForOp best;
  Block *block = &function.front();
  while (llvm::hasSingleElement(block->getOps<affine::AffineForOp>())) {
    affine::AffineForOp loop = *block->getOps<affine::AffineForOp>().begin();
    if (!loop.hasConstantBounds())
      break;
    if (!best || (best.getConstantUpperBound() < kLongEnough &&
                  best.getConstantUpperBound() < loop.getConstantUpperBound()))
      best = loop;
    block = loop.getBody();
  }
  return best;
}

static void split(func::FuncOp function, affine::AffineForOp loop) {
  auto b = ImplicitLocOpBuilder::atBlockBegin(loop.getLoc(), &function.front());
  const auto addBound = [&]() -> Value {
    (void)function.insertArgument(function.getNumArguments(),
                                  MemRefType::get({}, b.getI64Type()), {},
                                  b.getLoc());
    return arith::IndexCastOp::create(
        b, b.getIndexType(),
        memref::LoadOp::create(b, function.getArguments().back(),
                               ValueRange()));
  };
  function->setAttr(kExtent, b.getI64IntegerAttr(loop.getConstantUpperBound()));
  loop.setLowerBound(addBound(), b.getSymbolIdentityMap());
  loop.setUpperBound(addBound(), b.getSymbolIdentityMap());
}

namespace {

struct SplitLoop final : impl::SplitLoopBase<SplitLoop> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (function->hasAttr(kWork) && !function.isExternal())
        if (const affine::AffineForOp loop = chooseLoop(function))
          split(function, loop);
  }
};

} // namespace
} // namespace mlir::ai
