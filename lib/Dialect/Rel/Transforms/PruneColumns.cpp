#include "PlanEditor.h"
#include "plait/Dialect/Rel/Analysis/Uniqueness.h"
#include "plait/Dialect/Rel/Transforms/Passes.h"

#include "llvm/ADT/TypeSwitch.h"

namespace mlir::rel {
#define GEN_PASS_DEF_PRUNECOLUMNS
#include "plait/Dialect/Rel/Transforms/Passes.h.inc"

namespace {

using sql::ColumnAttr;

/// The list without the elements at the `dropped` positions.
template <typename List>
List without(List list, const BitVector &dropped) {
  if (dropped.none())
    return list;
  auto kept = llvm::to_vector(list.getValue().take_front(0));
  for (const auto [index, element] : llvm::enumerate(list.getValue()))
    if (!dropped[index])
      kept.push_back(element);
  return List::get(list.getContext(), kept);
}

/// The same, for each list in a list.
template <typename Lists>
Lists eachWithout(Lists lists, const BitVector &dropped) {
  if (dropped.none())
    return lists;
  return Lists::get(lists.getContext(),
                    llvm::map_to_vector(lists.getValue(), [&](auto list) {
                      return without(list, dropped);
                    }));
}

/// Visits readers before definitions. Names are unique in a query, so one set
/// of the columns read so far says what each operator must still give.
class Pruner {
public:
  explicit Pruner(QueryOp query) : plan(query) {}

  void run() {
    needed.insert_range(plan.output().getColumns());
    DenseSet<Value> live{plan.output().getInput()};
    const SmallVector<Operation *> operators = plan.operators();
    for (Operation *op : llvm::reverse(operators)) {
      Value relation = op->getResult(0);
      if (!live.contains(relation))
        continue;
      const Value pruned =
          llvm::TypeSwitch<Operation *, Value>(op)
              .Case<ScanOp, ValuesOp, MapOp, JoinOp, AggregateOp, UnionOp,
                    ReferenceOp, WindowOp>(
                  [&](auto typed) { return prune(typed); })
              .Default(relation);
      if (pruned == relation) {
        cast<OperatorInterface>(op).collectReadColumns(needed);
        live.insert_range(op->getOperands());
      } else {
        relation.replaceAllUsesWith(pruned);
        live.insert(pruned);
      }
    }
  }

private:
  template <typename Columns>
  BitVector unneeded(const Columns &columns) {
    BitVector positions;
    for (const ColumnAttr column : columns)
      positions.push_back(!needed.contains(column));
    return positions;
  }

  /// Prunes the attribute `columns`, and says which are gone.
  template <typename Op>
  BitVector dropColumns(Op op) {
    BitVector dropped = unneeded(op.getColumns());
    op.setColumnsAttr(without(op.getColumnsAttr(), dropped));
    return dropped;
  }

  Value prune(ScanOp scan) {
    const BitVector dropped = unneeded(llvm::map_range(
        scan.getFields(), [](FieldAttr field) { return field.getColumn(); }));
    scan.setFieldsAttr(without(scan.getFieldsAttr(), dropped));
    return scan;
  }

  Value prune(ValuesOp values) {
    values.setRowsAttr(eachWithout(values.getRowsAttr(), dropColumns(values)));
    return values;
  }

  Value prune(MapOp map) {
    const BitVector dropped = dropColumns(map);
    if (dropped.all())
      return map.getInput();
    map.getExpressions().front().back().eraseOperands(dropped);
    sql::eraseUnused(map.getExpressions());
    return map;
  }

  Value prune(JoinOp join) {
    const JoinKind kind = join.getKind();
    const bool keepsEachLeftRowOnce =
        kind == JoinKind::Mark || kind == JoinKind::Single ||
        (kind == JoinKind::Left && hasAtMostOnePartner(join));
    if (keepsEachLeftRowOnce && !needed.contains(join.getMarkerAttr()) &&
        unneeded(columnsOf(join.getRight())).all())
      return join.getLeft();
    return join;
  }

  Value prune(AggregateOp aggregate) {
    const BitVector dropped = unneeded(
        llvm::map_range(aggregate.getAggregations(),
                        [](AggregationAttr a) { return a.getResult(); }));
    if (aggregate.getKeys().empty() && dropped.all())
      return plan.values(aggregate.getLoc(), {},
                         sql::LiteralsAttr::get(aggregate.getContext(), {}));
    aggregate.setAggregationsAttr(
        without(aggregate.getAggregationsAttr(), dropped));
    return aggregate;
  }

  Value prune(WindowOp op) {
    const BitVector dropped = unneeded(llvm::map_range(
        op.getCalls(), [](sql::WindowAttr call) { return call.getResult(); }));
    op.setCallsAttr(without(op.getCallsAttr(), dropped));
    return dropped.all() ? op.getInput() : op.getResult();
  }

  Value prune(UnionOp op) {
    op.setSourcesAttr(eachWithout(op.getSourcesAttr(), dropColumns(op)));
    return op;
  }

  Value prune(ReferenceOp op) {
    op.setSourcesAttr(without(op.getSourcesAttr(), dropColumns(op)));
    return op;
  }

  PlanEditor plan;
  sql::ColumnSet needed;
};

struct PruneColumns final : impl::PruneColumnsBase<PruneColumns> {
  void runOnOperation() override { Pruner(getOperation()).run(); }
};

} // namespace
} // namespace mlir::rel
