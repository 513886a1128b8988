#include "plait/Dialect/AI/Builder/TensorBuilder.h"
#include "plait/Dialect/AI/Transforms/Passes.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::ai {

#define GEN_PASS_DEF_SINKTRANSPOSES
#include "plait/Dialect/AI/Transforms/Passes.h.inc"

namespace {

using linalg::TransposeOp;

void replace(Operation *op, const Tensor &with) {
  op->getResult(0).replaceAllUsesWith(with.value);
  op->erase();
}

void sink(TransposeOp outer) {
  auto inner = outer.getInput().getDefiningOp<TransposeOp>();
  if (!inner)
    return;
  TensorBuilder t(outer.getLoc(), OpBuilder(outer));
  replace(outer, t.transpose(Tensor::of(inner.getInput()),
                             applyPermutation(inner.getPermutation(),
                                              outer.getPermutation())));
}

/// The order that all full-sized inputs were transposed into, if there is one.
ArrayRef<int64_t> commonOrder(ValueRange inputs) {
  ArrayRef<int64_t> order;
  for (const Value input : inputs) {
    auto transpose = input.getDefiningOp<TransposeOp>();
    if (!transpose || (!order.empty() && order != transpose.getPermutation()))
      return {};
    order = transpose.getPermutation();
  }
  return order;
}

void sink(tensor::ConcatOp op) {
  const ArrayRef<int64_t> order = commonOrder(op.getInputs());
  if (order.empty())
    return;
  Tensors parts;
  for (const Value input : op.getInputs())
    parts.push_back(Tensor::of(input.getDefiningOp<TransposeOp>().getInput()));
  TensorBuilder t(op.getLoc(), OpBuilder(op));
  replace(op, t.transpose(t.concat(parts, order[op.getDim()]), order));
}

/// Reorders the loops of `op` to follow its inputs as they were before.
void sink(linalg::GenericOp op) {
  if (op.getNumReductionLoops() > 0 || op.hasIndexSemantics() ||
      !op.getIndexingMapsArray().back().isIdentity() ||
      op.payloadUsesValueFromOperand(op.getDpsInitOperand(0)))
    return;
  SmallVector<Value> whole;
  for (OpOperand *input : op.getDpsInputOperands())
    if (op.getMatchingIndexingMap(input).isPermutation())
      whole.push_back(input->get());
  const ArrayRef<int64_t> order = commonOrder(whole);
  if (order.empty())
    return;

  const AffineMap oldLoops =
      AffineMap::getPermutationMap(order, op.getContext());
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  for (const auto [input, map] : llvm::zip(op.getDpsInputOperands(), maps)) {
    map = map.compose(oldLoops);
    if (auto transpose = input->get().getDefiningOp<TransposeOp>()) {
      map = map.getSubMap(llvm::to_vector_of<unsigned>(
          invertPermutationVector(transpose.getPermutation())));
      input->set(transpose.getInput());
    }
  }
  OpResult result = op->getResult(0);
  TensorBuilder t(op.getLoc(), OpBuilder(op));
  const Value empty = tensor::EmptyOp::create(
      t.b, applyPermutation(shapeOf(result), invertPermutationVector(order)),
      getElementTypeOrSelf(result));
  op.setIndexingMapsAttr(t.b.getAffineMapArrayAttr(maps));
  op.getDpsInitOperand(0)->set(empty);
  result.setType(empty.getType());
  t.b.setInsertionPointAfter(op);
  const Value moved = t.transpose(Tensor::of(result), order).value;
  if (moved != result)
    result.replaceAllUsesExcept(moved, moved.getDefiningOp());
}

/// Moving axes of one element moves no element.
void reshapeIfFree(TransposeOp op) {
  const ArrayRef<int64_t> shape = shapeOf(op.getInput());
  if (!llvm::is_sorted(llvm::filter_to_vector(
          op.getPermutation(), [&](int64_t axis) { return shape[axis] != 1; })))
    return;
  TensorBuilder t(op.getLoc(), OpBuilder(op));
  replace(op, t.reshape(Tensor::of(op.getInput()), shapeOf(op.getInit())));
}

bool givesOneArray(Operation *op) {
  const auto type = op->getNumResults() == 1
                        ? dyn_cast<RankedTensorType>(op->getResultTypes()[0])
                        : nullptr;
  return type && type.hasStaticShape() && arrayTypeOf(type);
}

struct SinkTransposes final : impl::SinkTransposesBase<SinkTransposes> {
  // In the order of the ops, each sees what has sunk to it so far.
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      if (givesOneArray(op))
        llvm::TypeSwitch<Operation *>(op)
            .Case<TransposeOp, tensor::ConcatOp, linalg::GenericOp>(
                [](auto op) { sink(op); });
    });
    getOperation().walk([](TransposeOp op) {
      if (givesOneArray(op))
        reshapeIfFree(op);
    });
  }
};

} // namespace
} // namespace mlir::ai
