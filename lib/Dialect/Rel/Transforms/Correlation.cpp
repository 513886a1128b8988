#include "Correlation.h"

using namespace mlir;
using namespace mlir::rel;
using sql::ColumnAttr;
using sql::ColumnSet;

Correlation::Correlation(JoinOp join, PlanEditor &plan, ErrorAnalysis &errors)
    : plan(plan), errors(errors), outer(columnsOf(join.getLeft())) {
  for (Operation *op : operatorsOf(join.getRight())) {
    ColumnSet read;
    cast<OperatorInterface>(op).collectReadColumns(read);
    const bool readsOuterItself =
        llvm::any_of(read, [&](ColumnAttr c) { return outer.contains(c); });
    if (!readsOuterItself && llvm::none_of(op->getOperands(), [&](Value input) {
          return isCorrelated(input);
        }))
      continue;
    correlated.insert(op->getResult(0));
    if (!letsConditionsOut(op, readsOuterItself))
      unhoistable.insert(op->getResult(0));
  }
}

/// An operator that conditions rise past sees rows that they would have
/// dropped, so it must not raise.
bool Correlation::letsConditionsOut(Operation *op,
                                    bool readsOuterItself) const {
  if (!llvm::all_of(op->getOperands(), [&](Value v) { return canHoist(v); }))
    return false;
  auto join = dyn_cast<JoinOp>(op);
  if (isa<FilterOp>(op) || (join && join.getKind() == JoinKind::Inner))
    return true;
  if (readsOuterItself || errors.mayRaise(*op))
    return false;
  return isa<MapOp>(op) || (join && join.getKind() != JoinKind::Full &&
                            !isCorrelated(join.getRight()));
}

bool Correlation::readsOuter(Value expression) {
  return llvm::any_of(plan.pool.columnsOf(expression),
                      [&](ColumnAttr c) { return outer.contains(c); });
}

ColumnSet Correlation::outerColumnsOf(Value relation) const {
  ColumnSet read;
  for (Operation *op : operatorsOf(relation))
    cast<OperatorInterface>(op).collectReadColumns(read);
  read.remove_if([&](ColumnAttr column) { return !outer.contains(column); });
  return read;
}

bool Correlation::mayRaise(Value relation) const {
  return llvm::any_of(operatorsOf(relation), [&](Operation *op) {
    return isCorrelated(op->getResult(0)) && errors.mayRaise(*op);
  });
}

Value Correlation::hoist(Value relation, Conditions &hoisted) {
  if (!isCorrelated(relation))
    return relation;
  Operation *op = relation.getDefiningOp();
  bool lostGuard = false;
  for (OpOperand &input : op->getOpOperands()) {
    lostGuard |= isCorrelated(input.get());
    input.set(hoist(input.get(), hoisted));
  }
  if (isa<MapOp>(op))
    return relation;

  SmallVector<Value> kept;
  for (const Value condition : plan.pool.take(op->getRegion(0))) {
    if (readsOuter(condition) || (lostGuard && errors.mayRaise(condition))) {
      addConjuncts(condition, hoisted);
      lostGuard = true;
    } else {
      kept.push_back(condition);
    }
  }
  ExpressionPool::put(op->getRegion(0), kept);
  return isa<FilterOp>(op) && kept.empty() ? op->getOperand(0) : relation;
}
