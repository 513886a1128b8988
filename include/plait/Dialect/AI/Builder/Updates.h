#pragma once

#include "plait/Dialect/AI/Builder/TensorBuilder.h"

/// Loops that carry a whole tensor. Bufferization makes them work in place.
namespace mlir::ai {

/// Passes `start` through `step` for each index from 0 to before `count`.
Tensor update(TensorBuilder &t, const Tensor &start, const Scalar &count,
              function_ref<Tensor(Scalar, Tensor)> step);

/// The same for each position in `shape`.
Tensor updateOver(TensorBuilder &t, const Tensor &start,
                  ArrayRef<int64_t> shape,
                  function_ref<Tensor(Position, Tensor)> step);

/// `into` with one element replaced.
Tensor insert(TensorBuilder &t, const Tensor &into, Position position,
              const Scalar &element);

} // namespace mlir::ai
