#pragma once

#include "Exchanges.h"
#include "plait/Dialect/Cluster/Transforms/Passes.h"
#include "plait/Dialect/Rel/Analysis/Errors.h"

namespace mlir::cluster {

/// What the operators above ask of a relation.
struct Demand {
  /// May hold columns of other relations too.
  sql::ColumnSet columns;
  /// Whether the order of its rows could show in the answer.
  bool ordered = true;
  /// Whether a limit must be able to stop it, because it may raise in rows that
  /// are not needed, or because all but the first few rows would be wasted.
  bool stops = false;
};

/// Decides, from the scans up, where each operator of a query runs.
class Placer {
public:
  Placer(rel::QueryOp query, const CutFragmentsOptions &options);

  void run();

private:
  /// The expressions of a join's two sides that it equates.
  struct JoinKeys {
    SmallVector<Value> left, right;
  };
  struct Shared {
    Placed placed;
    /// Null within a recursion's step.
    FragmentOp fragment;
  };

  Placed place(Value relation, Demand demand);
  /// Each takes a demand that includes what the operator itself reads.
  Placed placeOp(rel::AggregateOp op, const Demand &demand);
  Placed placeOp(rel::SortOp op, const Demand &demand);
  Placed placeOp(rel::LimitOp op, const Demand &demand);
  Placed placeOp(rel::WindowOp op, const Demand &demand);
  Placed placeOp(rel::UnionOp op, const Demand &demand);
  Placed placeOp(rel::ReferenceOp op, const Demand &demand);
  Placed placeRound(Operation *op, const Demand &demand);

  /// Runs `op` where its one input is.
  static Placed stack(Operation *op, Placed input);
  /// Runs `op` in one place.
  Placed unite(Operation *op, MutableArrayRef<Placed> inputs,
               const Demand &demand, StringRef reason);
  /// Brings the rows that agree on `keys` into one part.
  Placed group(Placed input, ArrayRef<sql::ColumnAttr> keys,
               const Demand &demand, StringRef reason);
  bool mustStop(Value relation) const;
  /// As a hash table would hold them.
  static double bytesOf(Value relation, const sql::ColumnSet &needed);

  // In PlaceJoins.cpp.
  Placed placeOp(rel::JoinOp op, const Demand &demand);
  JoinKeys keysOf(rel::JoinOp op);
  bool suitsBroadcast(Value side, Value other, const Demand &demand) const;
  Placed partition(rel::JoinOp op, const JoinKeys &keys, Placed left,
                   Placed right, const Demand &demand);
  Placed hashBy(Placed side, ArrayRef<Value> keys, const Demand &demand);

  const CutFragmentsOptions options;
  rel::PlanEditor plan;
  rel::ErrorAnalysis errors;
  Exchanges exchanges;
  /// The operators that run anew in each round of a recursion.
  DenseSet<Operation *> inRounds;
  DenseMap<Value, Shared> shared;
};

} // namespace mlir::cluster
