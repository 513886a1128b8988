#include "PartialAggregates.h"
#include "plait/Catalog/Aggregate.h"
#include "plait/Dialect/Rel/Transforms/Passes.h"

#include "llvm/ADT/MapVector.h"

namespace mlir::rel {
#define GEN_PASS_DEF_EXPANDDISTINCT
#include "plait/Dialect/Rel/Transforms/Passes.h.inc"

namespace {

using sql::ColumnAttr;

/// Duplicates do not change the other kinds.
bool needsDistinctInput(AggregationAttr aggregation) {
  return aggregation.getDistinct() &&
         (aggregation.getKind() == AggregateKind::Count ||
          aggregation.getKind() == AggregateKind::Sum ||
          aggregation.getKind() == AggregateKind::Kernel);
}

bool takesRepeats(AggregationAttr aggregation) {
  return aggregation.getKernel() &&
         plait::findAggregate(aggregation.getKernel().getValue())->arity == 2;
}

AggregationAttr withoutDistinct(AggregationAttr aggregation,
                                ArrayRef<ColumnAttr> more = {}) {
  SmallVector<ColumnAttr> arguments(aggregation.getArguments());
  llvm::append_range(arguments, more);
  return AggregationAttr::get(aggregation.getContext(), aggregation.getResult(),
                              aggregation.getKind(), arguments,
                              /*distinct=*/false, aggregation.getKernel());
}

/// Expands an aggregate whose DISTINCT aggregations share one argument. A first
/// grouping, by that argument too, removes its duplicates and computes parts of
/// the other aggregations. A second one finishes them all.
Value groupTwice(AggregateOp op, PlanEditor &plan) {
  SmallVector<ColumnAttr> innerKeys(op.getKeys());
  PartialAggregates halves;
  for (const AggregationAttr aggregation : op.getAggregations()) {
    if (!needsDistinctInput(aggregation)) {
      halves.split(aggregation, op.getLoc(), plan);
      continue;
    }
    innerKeys.push_back(aggregation.getArguments().front());
    SmallVector<ColumnAttr, 1> repeats;
    if (takesRepeats(aggregation)) {
      repeats = {plan.newColumn("repeats", plait::TypeId::BigInt)};
      halves.parts.push_back(AggregationAttr::get(op.getContext(), repeats[0],
                                                  AggregateKind::Count, {},
                                                  /*distinct=*/false));
    }
    halves.totals.push_back(withoutDistinct(aggregation, repeats));
  }
  return halves.finish(plan.aggregate(op.getInput(), innerKeys, halves.parts),
                       op.getKeys(), plan);
}

/// Groups the input once more, for `aggregations` of `argument`, and adds them
/// to the groups in `result`.
Value addBranch(Value result, SharedRelation &input, ArrayRef<ColumnAttr> keys,
                ColumnAttr argument, ArrayRef<AggregationAttr> aggregations,
                PlanEditor &plan) {
  sql::ColumnSet read(llvm::from_range, keys);
  read.insert(argument);
  ReferenceOp copy = plan.reread(input, read.getArrayRef());
  Renaming renaming;
  for (const auto [column, copied] : llvm::zip(read, copy.getColumns()))
    renaming[column] = copied;
  const AggregateOp branch = plan.aggregate(copy, keys, aggregations);
  renameColumns(branch, renaming);

  const auto sameGroup = llvm::map_to_vector(keys, [&](ColumnAttr key) {
    return plan.pool.compare(copy.getLoc(), sql::Predicate::NotDistinct, key,
                             renaming[key]);
  });
  return plan.join(JoinKind::Inner, result, groupTwice(branch, plan),
                   sameGroup);
}

Value expand(AggregateOp op, PlanEditor &plan) {
  llvm::MapVector<ColumnAttr, SmallVector<AggregationAttr>> byArgument;
  SmallVector<AggregationAttr> first;
  for (const AggregationAttr aggregation : op.getAggregations()) {
    if (needsDistinctInput(aggregation))
      byArgument[aggregation.getArguments().front()].push_back(aggregation);
    else
      first.push_back(withoutDistinct(aggregation));
  }
  if (byArgument.empty())
    return plan.aggregate(op.getInput(), op.getKeys(), first);
  // A kernel's results cannot be aggregated a second time.
  const bool groupsTwice =
      llvm::none_of(first, [](AggregationAttr a) { return a.getKernel(); });
  if (groupsTwice && byArgument.size() == 1)
    return groupTwice(op, plan);

  SharedRelation input = plan.share(op.getInput());
  if (groupsTwice)
    first.append(byArgument.front().second);
  AggregateOp main = plan.aggregate(input.original, op.getKeys(), first);
  Value result = groupsTwice ? groupTwice(main, plan) : main.getResult();
  for (const auto &[argument, aggregations] :
       llvm::drop_begin(byArgument, groupsTwice ? 1 : 0))
    result =
        addBranch(result, input, op.getKeys(), argument, aggregations, plan);
  return result;
}

struct ExpandDistinct final : impl::ExpandDistinctBase<ExpandDistinct> {
  void runOnOperation() override {
    PlanEditor plan(getOperation());
    for (Operation *op : plan.operators())
      if (auto aggregate = dyn_cast<AggregateOp>(op))
        if (llvm::any_of(aggregate.getAggregations(),
                         [](AggregationAttr a) { return a.getDistinct(); }))
          aggregate.replaceAllUsesWith(expand(aggregate, plan));
  }
};

} // namespace
} // namespace mlir::rel
