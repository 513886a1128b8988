#include "PlanEditor.h"
#include "plait/Dialect/Rel/Analysis/NullRejection.h"
#include "plait/Dialect/Rel/Analysis/RelationFacts.h"
#include "plait/Dialect/Rel/Analysis/Uniqueness.h"
#include "plait/Dialect/Rel/Transforms/Passes.h"

namespace mlir::rel {
#define GEN_PASS_DEF_SIMPLIFYJOINS
#include "plait/Dialect/Rel/Transforms/Passes.h.inc"

namespace {

using sql::ColumnAttr;
using sql::ColumnSet;

/// Whether the user does the same with NULL as with false.
bool treatsNullAsFalse(OpOperand &use, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 4;
  Operation *user = use.getOwner();
  if (auto choice = dyn_cast<sql::CaseOp>(user))
    return use.getOperandNumber() < choice.getConditions().size();
  if (isa<sql::AndOp, sql::OrOp>(user))
    return depth < kMaxDepth && llvm::all_of(
                                    user->getUses(),
                                    [&](OpOperand &next) {
                                      return treatsNullAsFalse(next, depth + 1);
                                    });
  if (!isa<sql::YieldOp>(user))
    return false;
  if (auto join = dyn_cast<JoinOp>(user->getParentOp()))
    return !join.getThreeValued();
  return isa<FilterOp>(user->getParentOp());
}

/// Adds the columns that `op` reads in a way that tells NULL from false.
void collectNullSensitive(Operation *op, ColumnSet &columns) {
  if (op->getNumRegions() == 0)
    return cast<OperatorInterface>(op).collectReadColumns(columns);
  for (sql::ColumnOp read : op->getRegion(0).getOps<sql::ColumnOp>())
    if (!llvm::all_of(read->getUses(),
                      [](OpOperand &use) { return treatsNullAsFalse(use); }))
      columns.insert(read.getColumn());
}

bool alwaysHasRow(Value relation) {
  Operation *op = relation.getDefiningOp();
  if (auto map = dyn_cast<MapOp>(op))
    return alwaysHasRow(map.getInput());
  if (auto aggregate = dyn_cast<AggregateOp>(op))
    return aggregate.getKeys().empty();
  if (auto join = dyn_cast<JoinOp>(op))
    return join.getMarker() && alwaysHasRow(join.getLeft());
  auto values = dyn_cast<ValuesOp>(op);
  return values && !values.getRows().empty();
}

/// Whether the operator changes only the order of rows or how often they come;
/// or, if `anyRowWillDo`, which of them are kept.
bool keepsExistence(Operation *op, bool anyRowWillDo) {
  const auto keepsSome = [&](auto slice) {
    return slice.getOffset() == 0 &&
           (!slice.getLimit() || (anyRowWillDo && *slice.getLimit() > 0));
  };
  if (auto sort = dyn_cast<SortOp>(op))
    return keepsSome(sort);
  if (auto limit = dyn_cast<LimitOp>(op))
    return keepsSome(limit);
  auto aggregate = dyn_cast<AggregateOp>(op);
  return aggregate && !aggregate.getKeys().empty() &&
         aggregate.getAggregations().empty();
}

/// Walks down a query with the columns in which a NULL dooms its row.
class JoinSimplifier {
public:
  explicit JoinSimplifier(QueryOp query) : plan(query) {}

  void run() {
    nullSensitive.insert_range(plan.output().getColumns());
    for (Operation *op : plan.operators())
      collectNullSensitive(op, nullSensitive);
    plan.rewriteInputs(plan.output(),
                       [&](Value input) { return visit(input, {}); });
  }

private:
  Value visit(Value relation, ColumnSet rejected) {
    Operation *op = relation.getDefiningOp();
    if (auto join = dyn_cast<JoinOp>(op))
      return visitJoin(join, std::move(rejected));

    if (auto filter = dyn_cast<FilterOp>(op)) {
      for (const Value condition : sql::yielded(filter.getConditions()))
        collectRejectedNulls(condition, rejected);
    } else if (auto map = dyn_cast<MapOp>(op)) {
      for (const auto [column, value] :
           llvm::zip(map.getColumns(), sql::yielded(map.getExpressions())))
        if (rejected.contains(column))
          collectPropagatedNulls(value, rejected);
    } else if (!isa<AggregateOp>(op) && !keepsExistence(op, false)) {
      rejected.clear();
    }
    plan.rewriteInputs(op, [&](Value input) { return visit(input, rejected); });
    return relation;
  }

  Value visitJoin(JoinOp join, ColumnSet rejected) {
    const Value result = dropSingle(join);
    dropPadding(join, rejected);
    dropThreeValued(join);
    if (!join.keepsRightColumns())
      trimRightSide(join);

    const JoinKind kind = join.getKind();
    ColumnSet rejectedRight = kind == JoinKind::Inner ? rejected : ColumnSet();
    if (kind != JoinKind::Full)
      for (const Value condition :
           sql::yielded(join.getConditions()).drop_back(join.getThreeValued()))
        collectRejectedNulls(condition, rejectedRight);
    if (kind == JoinKind::Inner || kind == JoinKind::Semi)
      rejected.set_union(rejectedRight);
    join.getLeftMutable().set(visit(join.getLeft(), std::move(rejected)));
    join.getRightMutable().set(
        visit(join.getRight(), std::move(rejectedRight)));
    return result;
  }

  Value dropSingle(JoinOp join) {
    if (join.getKind() != JoinKind::Single || !hasAtMostOnePartner(join))
      return join;
    const ColumnAttr marker = join.getMarkerAttr();
    join.setKind(JoinKind::Left);
    join.removeMarkerAttr();
    return plan.map(join, {{marker, plan.pool.constant(join.getLoc(), false)}});
  }

  static void dropPadding(JoinOp join, const ColumnSet &rejected) {
    const auto isRejected = [&](Value side) {
      return llvm::any_of(columnsOf(side),
                          [&](ColumnAttr c) { return rejected.contains(c); });
    };
    if (join.getKind() == JoinKind::Full) {
      if (isRejected(join.getRight()))
        join->setOperands({join.getRight(), join.getLeft()});
      if (isRejected(join.getLeft()))
        join.setKind(JoinKind::Left);
    }
    if (join.getKind() == JoinKind::Left &&
        (isRejected(join.getRight()) ||
         (sql::yielded(join.getConditions()).empty() &&
          alwaysHasRow(join.getRight()))))
      join.setKind(JoinKind::Inner);
  }

  void dropThreeValued(JoinOp join) {
    if (!join.getThreeValued())
      return;
    const Value test = sql::yielded(join.getConditions()).back();
    if (!nullSensitive.contains(join.getMarkerAttr()) ||
        !sql::ExpressionFacts(facts.ofInputs(join)).of(test).nullable)
      join.setThreeValued(false);
  }

  static void trimRightSide(JoinOp join) {
    const bool anyRowWillDo = sql::yielded(join.getConditions()).empty();
    while (keepsExistence(join.getRight().getDefiningOp(), anyRowWillDo))
      join.getRightMutable().set(
          join.getRight().getDefiningOp()->getOperand(0));
  }

  PlanEditor plan;
  FactAnalysis facts;
  ColumnSet nullSensitive;
};

struct SimplifyJoins final : impl::SimplifyJoinsBase<SimplifyJoins> {
  void runOnOperation() override { JoinSimplifier(getOperation()).run(); }
};

} // namespace
} // namespace mlir::rel
