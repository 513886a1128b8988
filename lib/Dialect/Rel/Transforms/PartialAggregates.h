#pragma once

#include "PlanEditor.h"

namespace mlir::rel {

/// Aggregations cut in two: `parts`, computed for any pieces of a group, and
/// what makes the group's results of those.
struct PartialAggregates {
  /// The results of a kernel cannot be aggregated a second time.
  static bool canSplit(AggregationAttr aggregation) {
    return !aggregation.getKernel() && !aggregation.getDistinct();
  }

  void split(AggregationAttr aggregation, Location loc, PlanEditor &plan);
  /// Groups `pieces`, which has the columns of `parts`, and gives the results
  /// their first names.
  Value finish(Value pieces, ArrayRef<sql::ColumnAttr> keys,
               PlanEditor &plan) const;

  SmallVector<AggregationAttr> parts;
  SmallVector<AggregationAttr> totals;
  /// A sum of no counts is NULL, where the count is 0.
  SmallVector<Definition> counts;
};

} // namespace mlir::rel
