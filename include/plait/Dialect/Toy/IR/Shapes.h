#pragma once

#include "plait/Dialect/Toy/IR/Toy.h"

/// What inference and lowering both need to know of shapes.
namespace mlir::toy {

inline bool hasRank(Value value) {
  return isa<RankedTensorType>(value.getType());
}

inline ArrayRef<int64_t> shapeOf(Value value) {
  return cast<RankedTensorType>(value.getType()).getShape();
}

/// As a declaration writes it: `<2, 3>`, or `<>` for a number.
std::string spell(ArrayRef<int64_t> shape);

/// Refuses a tensor that is too large to hold.
LogicalResult checkSize(ArrayRef<int64_t> shape, Location loc);

/// The value of a constant of rank 0.
std::optional<double> constantNumber(Value value);

/// The axis that `axis` names among `rank`, counting from the end if negative.
FailureOr<int64_t> resolveAxis(Value axis, int64_t rank, Location loc);

/// What subscripts select along one axis: `count` positions from `start`, or
/// the one at `index`, in which case the axis goes.
struct Selection {
  Value index;
  int64_t start = 0;
  int64_t step = 1;
  int64_t count = 1;
};

/// One selection for each axis of `input`.
FailureOr<SmallVector<Selection>> select(Operation *user, Value input,
                                         ValueRange subscripts);
Shape shapeOf(ArrayRef<Selection> selections);

} // namespace mlir::toy
