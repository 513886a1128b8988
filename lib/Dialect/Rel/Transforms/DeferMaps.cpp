#include "PlanEditor.h"
#include "plait/Dialect/Rel/Transforms/Passes.h"

namespace mlir::rel {
#define GEN_PASS_DEF_DEFERMAPS
#include "plait/Dialect/Rel/Transforms/Passes.h.inc"

namespace {

/// A relation, and columns yet to be added to it. Each may read earlier ones.
struct Deferred {
  Value relation;
  SmallVector<Definition> definitions;
};

bool isJoinUnderFilters(Value relation) {
  while (auto filter = relation.getDefiningOp<FilterOp>())
    relation = filter.getInput();
  return relation.getDefiningOp<JoinOp>() != nullptr;
}

/// Whether a column is better computed above `op` than on its `input`. A join
/// may multiply rows, so a column rises above one only to clear the way between
/// two. It never rises above a join that pads it with NULL.
bool shouldRise(Operation *op, OpOperand &input) {
  if (auto sort = dyn_cast<SortOp>(op))
    return sort.getLimit().has_value();
  auto join = dyn_cast<JoinOp>(op);
  if (!join)
    return isa<FilterOp, LimitOp>(op);
  const bool isKept =
      join.getKind() == JoinKind::Inner ||
      (join.getKind() != JoinKind::Full && input == join.getLeftMutable());
  return isKept && isJoinUnderFilters(input.get());
}

/// Makes one operator of a limit on a sort that has none.
Value mergeIntoSort(Value relation) {
  auto limit = relation.getDefiningOp<LimitOp>();
  auto sort = limit ? limit.getInput().getDefiningOp<SortOp>() : SortOp();
  if (!sort || sort.getLimit() || sort.getOffset() > 0 || sort.getPer() > 0)
    return relation;
  sort.setLimitAttr(limit.getLimitAttr());
  sort.setOffset(limit.getOffset());
  return sort;
}

class MapDeferrer {
public:
  explicit MapDeferrer(QueryOp query) : plan(query) {}

  void run() { completeInputs(plan.output()); }

private:
  void completeInputs(Operation *op) {
    plan.rewriteInputs(op, [&](Value input) {
      const Deferred deferred = defer(input);
      return compute(deferred.relation, deferred.definitions);
    });
  }

  Deferred defer(Value relation) {
    Operation *op = relation.getDefiningOp();
    if (auto map = dyn_cast<MapOp>(op)) {
      Deferred deferred = defer(map.getInput());
      deferred.definitions.append(plan.takeDefinitions(map));
      return deferred;
    }
    if (isa<ReferenceOp>(op)) {
      completeInputs(op);
      return {relation, {}};
    }

    SmallVector<Definition> rising;
    for (OpOperand &input : op->getOpOperands()) {
      Deferred below = defer(input.get());
      input.set(below.relation);
      if (!below.definitions.empty() && shouldRise(op, input))
        moveUnread(op, below.definitions, rising);
      input.set(compute(below.relation, below.definitions));
    }
    return {mergeIntoSort(relation), std::move(rising)};
  }

  /// Moves the definitions that `op` does not depend on to `unread`.
  void moveUnread(Operation *op, SmallVector<Definition> &definitions,
                  SmallVector<Definition> &unread) {
    sql::ColumnSet read;
    cast<OperatorInterface>(op).collectReadColumns(read);
    for (const Definition &definition : llvm::reverse(definitions))
      if (read.contains(definition.column))
        read.insert_range(plan.pool.columnsOf(definition.value));
    auto *const firstUnread = std::stable_partition(
        definitions.begin(), definitions.end(),
        [&](const Definition &d) { return read.contains(d.column); });
    unread.append(firstUnread, definitions.end());
    definitions.erase(firstUnread, definitions.end());
  }

  /// Adds all the columns with one map, unless expressions get too deep for
  /// that.
  Value compute(Value input, ArrayRef<Definition> definitions) {
    Substitution earlier;
    SmallVector<Definition> merged;
    for (const auto [column, value] : definitions) {
      const Value whole = plan.pool.trySubstitute(value, earlier);
      if (!whole) {
        input = plan.map(input, std::exchange(merged, {}));
        earlier = Substitution();
      }
      merged.push_back({column, whole ? whole : value});
      earlier.columns[column] = merged.back().value;
    }
    return plan.map(input, merged);
  }

  PlanEditor plan;
};

struct DeferMaps final : impl::DeferMapsBase<DeferMaps> {
  void runOnOperation() override { MapDeferrer(getOperation()).run(); }
};

} // namespace
} // namespace mlir::rel
