#include "plait/Dialect/AI/Builder/TensorBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::ai {

Scalar TensorBuilder::fromStored(Value value, Element element) {
  return element == Element::Bool ? Scalar(b, value, Element::UInt8) != 0
                                  : Scalar(b, value, element);
}

Value TensorBuilder::toStored(const Scalar &x) {
  const Scalar held = number(x, x.element);
  return (x.element == Element::Bool ? held.to(Element::UInt8) : held).value;
}

Scalar TensorBuilder::fromIndex(Value index) {
  return {b, b.createOrFold<arith::IndexCastOp>(b.getI64Type(), index),
          Element::Int64};
}

Value TensorBuilder::toIndex(const Scalar &x) {
  const Value value = number(x).to(Element::Int64).value;
  if (auto cast = value.getDefiningOp<arith::IndexCastOp>())
    return cast.getIn();
  return b.createOrFold<arith::IndexCastOp>(b.getIndexType(), value);
}

Scalar TensorBuilder::at(const Tensor &x, Position position) {
  // No position in an empty tensor is ever reached.
  if (anyError || x.count() == 0)
    return number(0, x.element);
  const SmallVector<Value> indices = llvm::map_to_vector(
      position, [&](const Scalar &i) { return toIndex(i); });
  return fromStored(b.createOrFold<tensor::ExtractOp>(x.value, indices),
                    x.element);
}

Scalar TensorBuilder::atBroadcast(const Tensor &x, Position position) {
  Scalars own(position.take_back(x.rank()));
  for (const auto [index, extent] : llvm::zip(own, shapeOf(x.value)))
    if (extent == 1)
      index = 0;
  return at(x, own);
}

Scalars
TensorBuilder::loop(const Scalar &count, ArrayRef<Scalar> state,
                    function_ref<Scalars(Scalar, ArrayRef<Scalar>)> step) {
  const auto valuesOf = [&](ArrayRef<Scalar> scalars) {
    SmallVector<Value> values;
    for (const auto [x, like] : llvm::zip_equal(scalars, state))
      values.push_back(like.like(x).value);
    return values;
  };
  const auto scalarsOf = [&](ValueRange values) {
    Scalars scalars;
    for (const auto [value, like] : llvm::zip_equal(values, state))
      scalars.emplace_back(b, value, like.element);
    return scalars;
  };
  const Value first = toIndex(0);
  const Value end = toIndex(count);
  auto op = scf::ForOp::create(b, first, end, toIndex(1), valuesOf(state),
                               [](OpBuilder &, Location, Value, ValueRange) {});
  b.setInsertionPointToEnd(op.getBody());
  scf::YieldOp::create(b, valuesOf(step(fromIndex(op.getInductionVar()),
                                        scalarsOf(op.getRegionIterArgs()))));
  b.setInsertionPointAfter(op);
  return scalarsOf(op.getResults());
}

Scalars TensorBuilder::loopOver(
    ArrayRef<int64_t> shape, ArrayRef<Scalar> state,
    function_ref<Scalars(Position, ArrayRef<Scalar>)> step) {
  if (shape.empty())
    return step({}, state);
  return loopOver(
      shape.drop_back(), state, [&](Position outer, ArrayRef<Scalar> soFar) {
        return loop(shape.back(), soFar, [&](Scalar i, ArrayRef<Scalar> inner) {
          Scalars position(outer);
          position.push_back(i);
          return step(position, inner);
        });
      });
}

Scalar TensorBuilder::when(const Scalar &condition,
                           function_ref<Scalar()> compute,
                           const Scalar &otherwise) {
  auto op = scf::IfOp::create(b, b.getNoneType(), condition.value,
                              /*withElseRegion=*/true);
  b.setInsertionPointToEnd(op.thenBlock());
  const Scalar result = compute();
  scf::YieldOp::create(b, result.value);
  b.setInsertionPointToEnd(op.elseBlock());
  scf::YieldOp::create(b, result.like(otherwise).value);
  b.setInsertionPointAfter(op);
  op.getResult(0).setType(result.value.getType());
  return {b, op.getResult(0), result.element};
}

void TensorBuilder::require(const Scalar &condition, StringRef message) {
  cf::AssertOp::create(b, condition.value, message);
}

Scalar TensorBuilder::checkedIndex(const Scalar &index, int64_t extent) {
  const Scalar wide = index.to(Element::Int64);
  const Scalar fromStart =
      isSigned(index.element) ? select(wide < 0, wide + extent, wide) : wide;
  const Scalar inRange = fromStart.to(Element::UInt64) < extent;
  require(inRange, "an index is out of range for an axis of " +
                       std::to_string(extent) + " elements");
  // A load is pure, so it may run before the check or in a lane that is off.
  return select(inRange, fromStart, 0);
}

Scalar TensorBuilder::flatten(Position position, ArrayRef<int64_t> shape) {
  Scalar flat = number(0);
  for (const auto [index, extent] : llvm::zip_equal(position, shape))
    flat = flat * extent + index;
  return flat;
}

Scalars TensorBuilder::unflatten(Scalar flat, ArrayRef<int64_t> shape) {
  Scalars position(shape.size(), number(0));
  const auto *outermost =
      llvm::find_if(shape, [](int64_t extent) { return extent > 1; });
  flat = flat.to(Element::UInt64);
  for (const auto [index, extent] : llvm::reverse(llvm::zip(position, shape))) {
    if (extent <= 1)
      continue;
    index = (&extent == outermost ? flat : flat % extent).to(Element::Int64);
    flat = flat / extent;
  }
  return position;
}

} // namespace mlir::ai
