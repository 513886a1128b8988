#pragma once

#include "JoinGraph.h"

#include <deque>

namespace mlir::rel {

/// A way to join some leaves of a graph.
struct JoinPlan {
  LeafSet leaves;
  double rows = 0;
  double cost = 0;
  /// Both null for a single leaf.
  const JoinPlan *left = nullptr;
  const JoinPlan *right = nullptr;
  /// Set for a single leaf.
  const JoinGraph::Leaf *leaf = nullptr;
  /// Only a join that is not inner builds its left side.
  bool buildLeft = false;

  bool isDependent() const { return leaf && leaf->dependent; }
};

/// Searches for the cheapest plan: exhaustively where the graph allows that in
/// a fixed number of steps, and greedily otherwise.
class JoinEnumerator {
public:
  explicit JoinEnumerator(const JoinGraph &graph);

  /// The plan lasts as long as the enumerator.
  const JoinPlan &findPlan();

private:
  using Mask = uint64_t;

  std::optional<JoinPlan> combine(const JoinPlan &a, const JoinPlan &b) const;

  const JoinPlan *searchExhaustively(Mask component);
  Mask neighborsOf(Mask set) const;
  void grow(Mask set, Mask excluded, function_ref<void(Mask)> visit);
  void pairWithComplements(Mask set);
  void consider(Mask a, Mask b);

  const JoinPlan &searchGreedily(SmallVector<const JoinPlan *> parts);

  const JoinGraph &graph;
  /// Starts with a plan for each leaf.
  std::deque<JoinPlan> plans;
  SmallVector<Mask> neighbors;
  DenseMap<Mask, JoinPlan *> best;
  unsigned steps = 0;
};

} // namespace mlir::rel
