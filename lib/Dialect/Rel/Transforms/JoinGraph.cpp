#include "JoinGraph.h"

#include "llvm/ADT/EquivalenceClasses.h"

using namespace mlir;
using namespace mlir::rel;
using sql::ColumnAttr;

JoinGraph::Crossing JoinGraph::between(const LeafSet &a,
                                       const LeafSet &b) const {
  Crossing crossing;
  for (const KeyClass &equal : classes) {
    // Within each set the columns of a class are equal already.
    const auto firstIn = [&](const LeafSet &set) {
      return llvm::find_if(
          equal, [&](const KeyColumn &key) { return set.test(key.leaf); });
    };
    const KeyColumn *lhs = firstIn(a);
    const KeyColumn *rhs = firstIn(b);
    if (lhs != equal.end() && rhs != equal.end())
      crossing.keys.emplace_back(lhs, rhs);
  }
  const LeafSet both = a | b;
  for (const Predicate &predicate : predicates)
    if (predicate.leaves.anyCommon(a) && predicate.leaves.anyCommon(b) &&
        !predicate.leaves.test(both))
      crossing.predicates.push_back(&predicate);
  return crossing;
}

bool rel::isJoinTree(Value relation, const ErrorAnalysis &errors) {
  if (auto filter = relation.getDefiningOp<FilterOp>())
    return isJoinTree(filter.getInput(), errors) && !errors.mayRaise(*filter);
  auto join = relation.getDefiningOp<JoinOp>();
  if (!join || join.getKind() == JoinKind::Full || join.getLateral())
    return false;
  return join.getKind() != JoinKind::Inner || !errors.mayRaise(*join);
}

namespace {

class GraphBuilder {
public:
  GraphBuilder(function_ref<Value(Value)> planLeaf, PlanEditor &plan,
               const ErrorAnalysis &errors, CardinalityEstimator &estimator)
      : planLeaf(planLeaf), plan(plan), errors(errors), estimator(estimator) {}

  JoinGraph build(Value root) {
    collect(root);
    for (JoinGraph::Leaf &leaf : graph.leaves)
      leaf.neighbors.resize(graph.leaves.size());
    for (const auto &[leaf, firstLeft] : dependents)
      addDependent(leaf, firstLeft);
    for (const Value condition : conditions)
      if (!addKey(condition))
        addPredicate(condition);
    addClasses();
    return std::move(graph);
  }

private:
  /// Leaves are numbered from left to right, so a subtree's are consecutive.
  void collect(Value relation) {
    if (!isJoinTree(relation, errors))
      return addLeaf(relation);
    Operation *op = relation.getDefiningOp();
    const unsigned first = graph.leaves.size();
    collect(op->getOperand(0));
    auto join = dyn_cast<JoinOp>(op);
    if (join && join.getKind() != JoinKind::Inner) {
      const unsigned leaf = graph.leaves.size();
      addLeaf(join.getRight());
      graph.leaves[leaf].dependent = join;
      join.getRightMutable().set(graph.leaves[leaf].relation);
      if (const ColumnAttr marker = join.getMarkerAttr())
        leafOf[marker] = leaf;
      dependents.emplace_back(leaf, first);
      return;
    }
    if (join)
      collect(join.getRight());
    for (const Value condition : plan.pool.take(op->getRegion(0)))
      addConjuncts(condition, conditions);
  }

  void addLeaf(Value relation) {
    const Value planned = planLeaf(relation);
    for (const ColumnAttr column : columnsOf(planned))
      leafOf[column] = graph.leaves.size();
    JoinGraph::Leaf &leaf = graph.leaves.emplace_back();
    leaf.relation = planned;
    leaf.rows = estimator.rows(planned);
  }

  LeafSet leavesOf(ArrayRef<ColumnAttr> columns) const {
    LeafSet leaves(graph.leaves.size());
    for (const ColumnAttr column : columns)
      leaves.set(leafOf.lookup(column));
    return leaves;
  }

  void connect(unsigned a, unsigned b) {
    graph.leaves[a].neighbors.set(b);
    graph.leaves[b].neighbors.set(a);
  }

  void addDependent(unsigned index, unsigned firstLeft) {
    JoinGraph::Leaf &leaf = graph.leaves[index];
    JoinOp join = leaf.dependent;
    sql::ColumnSet read;
    join.collectReadColumns(read);
    leaf.required = leavesOf(read.getArrayRef()).reset(index);
    // Conditions that may raise must see no row that they did not see before.
    if (errors.mayRaise(*join))
      leaf.required.set(firstLeft, index);
    if (leaf.required.none())
      leaf.required.set(firstLeft);
    for (const unsigned other : leaf.required.set_bits())
      connect(index, other);
    leaf.fanOut = estimator.fanOut(join);
    leaf.hasKey = llvm::any_of(sql::yielded(join.getConditions()), asEquality);
  }

  bool addKey(Value condition) {
    sql::CompareOp equality = asEquality(condition);
    if (!equality || equality.getPredicate() != sql::Predicate::Eq)
      return false;
    const ColumnAttr a = sql::asColumn(equality.getLhs());
    const ColumnAttr b = sql::asColumn(equality.getRhs());
    if (!a || !b || leafOf[a] == leafOf[b] ||
        graph.leaves[leafOf[a]].dependent || graph.leaves[leafOf[b]].dependent)
      return false;
    equal.unionSets(a, b);
    return true;
  }

  void addPredicate(Value condition) {
    LeafSet leaves = leavesOf(plan.pool.columnsOf(condition));
    if (leaves.none())
      leaves.set(0);
    const unsigned first = leaves.find_first();
    if (leaves.count() == 2)
      connect(first, leaves.find_last());
    JoinGraph::Leaf &leaf = graph.leaves[first];
    if (leaves.count() == 1 && !leaf.dependent) {
      leaf.relation = plan.filter(leaf.relation, condition);
      leaf.rows = estimator.rows(leaf.relation);
      return;
    }
    // What reads only a dependent leaf applies as soon as that is joined.
    if (leaves.count() == 1)
      leaves |= leaf.required;
    graph.predicates.push_back(
        {condition, std::move(leaves), estimator.selectivity(condition)});
  }

  void addClasses() {
    for (const auto *entry : equal) {
      if (!entry->isLeader())
        continue;
      JoinGraph::KeyClass keys;
      for (const ColumnAttr column : equal.members(*entry))
        addToClass(column, keys);
      llvm::stable_sort(keys, [](const auto &a, const auto &b) {
        return a.estimate.sourceRows > b.estimate.sourceRows;
      });
      graph.classes.push_back(std::move(keys));
    }
  }

  /// A class keeps one column of a leaf. A filter there equates any others.
  void addToClass(ColumnAttr column, JoinGraph::KeyClass &keys) {
    const unsigned leaf = leafOf[column];
    for (const JoinGraph::KeyColumn &key : keys) {
      if (key.leaf == leaf)
        return addPredicate(
            plan.pool.compare(graph.leaves[leaf].relation.getLoc(),
                              sql::Predicate::Eq, key.column, column));
      connect(key.leaf, leaf);
    }
    keys.push_back({column, leaf, estimator.of(column)});
  }

  function_ref<Value(Value)> planLeaf;
  PlanEditor &plan;
  const ErrorAnalysis &errors;
  CardinalityEstimator &estimator;

  JoinGraph graph;
  DenseMap<ColumnAttr, unsigned> leafOf;
  Conditions conditions;
  /// Each dependent leaf, and the first leaf of its join's left side.
  SmallVector<std::pair<unsigned, unsigned>> dependents;
  llvm::EquivalenceClasses<ColumnAttr> equal;
};

} // namespace

JoinGraph rel::buildJoinGraph(Value root, function_ref<Value(Value)> planLeaf,
                              PlanEditor &plan, const ErrorAnalysis &errors,
                              CardinalityEstimator &estimator) {
  return GraphBuilder(planLeaf, plan, errors, estimator).build(root);
}
