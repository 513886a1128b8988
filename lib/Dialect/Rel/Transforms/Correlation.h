#pragma once

#include "PlanEditor.h"
#include "plait/Dialect/Rel/Analysis/Errors.h"

namespace mlir::rel {

/// How the right side of one lateral join depends on the *outer* columns, those
/// of its left side. The right side holds no lateral join itself.
class Correlation {
public:
  Correlation(JoinOp join, PlanEditor &plan, ErrorAnalysis &errors);

  /// Whether `relation`, or one of its inputs, reads an outer column.
  bool isCorrelated(Value relation) const {
    return correlated.contains(relation);
  }
  /// Whether an expression in the pool is safe to compute for every inner row,
  /// knowing nothing of the outer ones.
  bool canStandIn(Value expression) {
    return !readsOuter(expression) && !errors.mayRaise(expression);
  }
  sql::ColumnSet outerColumnsOf(Value relation) const;
  /// Whether evaluating `relation` for other outer values than the query does
  /// could raise an error.
  bool mayRaise(Value relation) const;

  /// Whether `relation` is some conditions applied to an uncorrelated relation.
  bool canHoist(Value relation) const {
    return !unhoistable.contains(relation);
  }
  /// Gives that uncorrelated relation, and appends those conditions.
  Value hoist(Value relation, Conditions &hoisted);

private:
  bool readsOuter(Value expression);
  bool letsConditionsOut(Operation *op, bool readsOuterItself) const;

  PlanEditor &plan;
  ErrorAnalysis &errors;
  sql::ColumnSet outer;
  DenseSet<Value> correlated;
  DenseSet<Value> unhoistable;
};

} // namespace mlir::rel
