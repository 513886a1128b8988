#pragma once

#include "PlanEditor.h"
#include "plait/Dialect/Rel/Analysis/Cardinality.h"
#include "plait/Dialect/Rel/Analysis/Errors.h"

#include "llvm/ADT/SmallBitVector.h"

namespace mlir::rel {

/// Positions in `JoinGraph::leaves`.
using LeafSet = llvm::SmallBitVector;

/// A tree of joins, taken apart into relations and the conditions among them.
struct JoinGraph {
  struct Leaf {
    Value relation;
    double rows = 0;
    /// The leaves that share a condition with this one.
    LeafSet neighbors;

    /// Set for the right side of a join that is not inner. Such a join acts on
    /// each left row alone, so it can be applied to any set of leaves that
    /// holds those `required`; its right side joins in no other way.
    JoinOp dependent;
    LeafSet required;
    double fanOut = 1;
    bool hasKey = false;
  };

  /// A column that equalities chain to others.
  struct KeyColumn {
    sql::ColumnAttr column;
    unsigned leaf = 0;
    ColumnEstimate estimate;
  };
  /// Columns that are all equal, those of larger tables first.
  using KeyClass = SmallVector<KeyColumn, 2>;

  /// Any other condition.
  struct Predicate {
    Value condition;
    LeafSet leaves;
    double selectivity = 1;
  };

  /// The conditions that apply once two disjoint sets of leaves are joined.
  struct Crossing {
    SmallVector<std::pair<const KeyColumn *, const KeyColumn *>, 2> keys;
    SmallVector<const Predicate *, 2> predicates;
  };

  Crossing between(const LeafSet &a, const LeafSet &b) const;

  SmallVector<Leaf, 0> leaves;
  SmallVector<KeyClass, 0> classes;
  SmallVector<Predicate, 0> predicates;
};

/// Whether `relation` is a join that can be reordered, or a filter on one.
bool isJoinTree(Value relation, const ErrorAnalysis &errors);

/// Takes apart the largest join tree at `root`. Each relation beneath the tree
/// is replaced by what `planLeaf` makes of it.
JoinGraph buildJoinGraph(Value root, function_ref<Value(Value)> planLeaf,
                         PlanEditor &plan, const ErrorAnalysis &errors,
                         CardinalityEstimator &estimator);

} // namespace mlir::rel
