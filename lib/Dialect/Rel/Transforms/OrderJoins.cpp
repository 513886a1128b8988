#include "JoinEnumeration.h"
#include "plait/Dialect/Rel/Transforms/Passes.h"

#include <cmath>

namespace mlir::rel {
#define GEN_PASS_DEF_ORDERJOINS
#include "plait/Dialect/Rel/Transforms/Passes.h.inc"

namespace {

class JoinOrderer {
public:
  JoinOrderer(QueryOp query, const plait::TableSet *tables)
      : plan(query), errors(plan.operators()), estimator(tables) {}

  void run() {
    estimator.noteJoins(plan.operators());
    orderInputs(plan.output());
    for (Operation *op : plan.operators())
      op->setDiscardableAttr(
          kRowsAttrName, plan.builder.getI64IntegerAttr(
                             std::llround(estimator.rows(op->getResult(0)))));
  }

private:
  void orderInputs(Operation *op) {
    plan.rewriteInputs(op, [&](Value input) { return order(input); });
  }

  Value order(Value relation) {
    if (isJoinTree(relation, errors)) {
      const JoinGraph graph = buildJoinGraph(
          relation, [&](Value leaf) { return order(leaf); }, plan, errors,
          estimator);
      return build(graph, JoinEnumerator(graph).findPlan());
    }
    orderInputs(relation.getDefiningOp());
    auto join = relation.getDefiningOp<JoinOp>();
    if (join && join.getKind() == JoinKind::Full &&
        estimator.rows(join.getLeft()) < estimator.rows(join.getRight()))
      join->setOperands({join.getRight(), join.getLeft()});
    return relation;
  }

  Value build(const JoinGraph &graph, const JoinPlan &tree) {
    if (tree.leaf)
      return tree.leaf->relation;
    const Value left = build(graph, *tree.left);
    const Value right = build(graph, *tree.right);

    const JoinGraph::Crossing crossing =
        graph.between(tree.left->leaves, tree.right->leaves);
    SmallVector<Value> conditions;
    for (const auto &[lhs, rhs] : crossing.keys)
      conditions.push_back(plan.pool.compare(right.getLoc(), sql::Predicate::Eq,
                                             lhs->column, rhs->column));
    for (const JoinGraph::Predicate *predicate : crossing.predicates)
      conditions.push_back(predicate->condition);
    if (!tree.right->isDependent())
      return plan.join(JoinKind::Inner, left, right, conditions);

    JoinOp join = tree.right->leaf->dependent;
    join.getLeftMutable().set(left);
    join.setBuildLeft(tree.buildLeft);
    return plan.filter(join, conditions);
  }

  PlanEditor plan;
  ErrorAnalysis errors;
  CardinalityEstimator estimator;
};

struct OrderJoins final : impl::OrderJoinsBase<OrderJoins> {
  explicit OrderJoins(const plait::TableSet *tables = nullptr)
      : tables(tables) {}

  void runOnOperation() override { JoinOrderer(getOperation(), tables).run(); }

  const plait::TableSet *tables;
};

} // namespace

std::unique_ptr<Pass> createOrderJoins(const plait::TableSet *tables) {
  return std::make_unique<OrderJoins>(tables);
}

} // namespace mlir::rel
