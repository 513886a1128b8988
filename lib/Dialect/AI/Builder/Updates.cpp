#include "plait/Dialect/AI/Builder/Updates.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::ai {

Tensor update(TensorBuilder &t, const Tensor &start, const Scalar &count,
              function_ref<Tensor(Scalar, Tensor)> step) {
  const auto carried = [&](const Tensor &x) {
    return Scalars{{t.b, x.value, start.element}};
  };
  const Scalars end =
      t.loop(count, carried(start), [&](Scalar i, ArrayRef<Scalar> state) {
        return carried(step(i, {state[0].value, start.element}));
      });
  return {end[0].value, start.element};
}

Tensor updateOver(TensorBuilder &t, const Tensor &start,
                  ArrayRef<int64_t> shape,
                  function_ref<Tensor(Position, Tensor)> step) {
  if (shape.empty())
    return step({}, start);
  return updateOver(
      t, start, shape.drop_back(), [&](Position outer, const Tensor &x) {
        return update(t, x, shape.back(), [&](Scalar i, const Tensor &soFar) {
          Scalars position(outer);
          position.push_back(i);
          return step(position, soFar);
        });
      });
}

Tensor insert(TensorBuilder &t, const Tensor &into, Position position,
              const Scalar &element) {
  const SmallVector<Value> indices =
      llvm::map_to_vector(position, [&](Scalar i) { return t.toIndex(i); });
  return {
      tensor::InsertOp::create(t.b, t.toStored(element), into.value, indices),
      into.element};
}

} // namespace mlir::ai
