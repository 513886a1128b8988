#include "plait/Dialect/AI/Builder/Evaluator.h"
#include "plait/Dialect/AI/Transforms/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::ai {

#define GEN_PASS_DEF_FOLDCONSTANTS
#include "plait/Dialect/AI/Transforms/Passes.h.inc"

/// Moving an element is far cheaper than interpreting a body.
static int64_t budgetFor(Operation *op) {
  return isa<linalg::GenericOp>(op) ? 1 << 13 : 1 << 18;
}

namespace {

struct FoldConstants final : impl::FoldConstantsBase<FoldConstants> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      if (!isa<linalg::GenericOp, linalg::TransposeOp, tensor::ConcatOp,
               ReshapeOp>(op) ||
          op->getNumResults() != 1)
        return;
      const auto results = Evaluator::fold(op, budgetFor(op));
      if (failed(results))
        return;
      OpBuilder builder(op);
      op->replaceAllUsesWith(arith::ConstantOp::create(
          builder, op->getLoc(), cast<TypedAttr>(results->front())));
      op->erase();
    });
  }
};

} // namespace
} // namespace mlir::ai
