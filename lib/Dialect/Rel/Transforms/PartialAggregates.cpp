#include "PartialAggregates.h"

namespace mlir::rel {

using sql::ColumnAttr;

static AggregationAttr plain(ColumnAttr result, AggregateKind kind,
                             ArrayRef<ColumnAttr> arguments) {
  return AggregationAttr::get(result.getContext(), result, kind, arguments,
                              /*distinct=*/false);
}

void PartialAggregates::split(AggregationAttr aggregation, Location loc,
                              PlanEditor &plan) {
  const ColumnAttr result = aggregation.getResult();
  const AggregateKind kind = aggregation.getKind();
  const ColumnAttr part = plan.newColumn(result);
  parts.push_back(plain(part, kind, aggregation.getArguments()));
  if (kind != AggregateKind::Count) {
    totals.push_back(plain(result, kind, part));
    return;
  }
  const ColumnAttr total = plan.newColumn(result);
  totals.push_back(plain(total, AggregateKind::Sum, part));
  counts.push_back(plan.zeroIfNull(loc, result, total));
}

Value PartialAggregates::finish(Value pieces, ArrayRef<ColumnAttr> keys,
                                PlanEditor &plan) const {
  return plan.map(plan.aggregate(pieces, keys, totals), counts);
}

} // namespace mlir::rel
