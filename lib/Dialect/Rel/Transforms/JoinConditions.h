#pragma once

#include "ExpressionPool.h"
#include "plait/Dialect/Rel/Analysis/Errors.h"

namespace mlir::rel {

/// Where the conditions at a join are to be tested.
struct Placement {
  Conditions left, right, above;
  SmallVector<Value> within;
};

class ConditionPlacer {
public:
  ConditionPlacer(ExpressionPool &pool, ErrorAnalysis &errors)
      : pool(pool), errors(errors) {}

  /// Places the join's `own` conditions, and those `pending` above it, as low
  /// as its kind allows, along with what they imply for each side.
  Placement place(JoinOp join, ArrayRef<Value> own, ArrayRef<Value> pending);

private:
  ExpressionPool &pool;
  ErrorAnalysis &errors;
  /// For each harmless copy on its way down, the condition that stayed above.
  DenseMap<Value, Value> originals;
};

} // namespace mlir::rel
