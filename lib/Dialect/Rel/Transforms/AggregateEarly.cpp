#include "PartialAggregates.h"
#include "plait/Dialect/Rel/Analysis/Cardinality.h"
#include "plait/Dialect/Rel/Analysis/Errors.h"
#include "plait/Dialect/Rel/Transforms/Passes.h"

#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/SetOperations.h"

namespace mlir::rel {
#define GEN_PASS_DEF_AGGREGATEEARLY
#include "plait/Dialect/Rel/Transforms/Passes.h.inc"

namespace {

using sql::ColumnAttr;
using sql::ColumnSet;

// Costs, in lookups of one number in a table that fits the cache.
constexpr double kKeyCost = 0.25;
constexpr double kStringCost = 2;
constexpr double kMissCost = 2;
constexpr double kGroupCost = 6;
constexpr double kCachedRows = 100'000;
/// One more pipeline has to be compiled.
constexpr double kPipelineCost = 500'000;
/// Estimates are rough, so a new plan must promise a clear gain.
constexpr double kWorthwhile = 0.75;

double lookupCost(double entries) {
  return entries > kCachedRows ? 1 + kMissCost : 1;
}

/// Equal values of these types can be told apart, as 0 and -0 can.
bool hasLookalikes(ColumnAttr column) {
  const plait::LogicalType type = column.getType().getLogical();
  return !type.isIntegerBacked() && (!type.isString() || type.isNested());
}

/// A place beneath an aggregate at which rows could be grouped first.
struct Cut {
  OpOperand *input = nullptr;
  /// The columns of that input which are read above, except as arguments.
  ColumnSet keys;
  double cost = std::numeric_limits<double>::infinity();
};

/// Weighs and rewrites one aggregate, with the map beneath it.
class EarlyAggregation {
public:
  EarlyAggregation(AggregateOp aggregate, CardinalityEstimator &estimator,
                   const DenseSet<ColumnAttr> &coded, bool argumentsAreSafe)
      : aggregate(aggregate), map(aggregate.getInput().getDefiningOp<MapOp>()),
        estimator(estimator), coded(coded), argumentsAreSafe(argumentsAreSafe) {
    if (map)
      for (const auto [column, value] :
           llvm::zip(map.getColumns(), sql::yielded(map.getExpressions())))
        computed[column] = value;
    for (const AggregationAttr aggregation : aggregate.getAggregations()) {
      countsRows |= aggregation.getArguments().empty();
      arguments.insert_range(aggregation.getArguments());
    }
  }

  /// Goes down the joins for as long as one side has all the arguments.
  std::optional<Cut> findCut() {
    const double rows = estimator.rows(aggregate.getInput());
    const double groups = estimator.rows(aggregate);
    const ColumnSet argumentSources = sourcesOf(arguments.getArrayRef());
    ColumnSet read = sourcesOf(aggregate.getKeys());
    // What the operators above a cut spend on each row that reaches the top.
    double perRow = groupingCost(aggregate.getKeys(), groups);
    Cut best{.cost = 0};
    OpOperand *input = &(map ? map : aggregate.getOperation())->getOpOperand(0);
    while (input) {
      Cut cut = weigh(*input, read, rows * perRow);
      if (cut.cost < best.cost)
        best = std::move(cut);
      auto join = input->get().getDefiningOp<JoinOp>();
      if (!join || !argumentsAreSafe)
        break;
      join.collectReadColumns(read);
      perRow += lookupCost(std::min(estimator.rows(join.getLeft()),
                                    estimator.rows(join.getRight())));
      input = sideWith(argumentSources, join);
    }
    return best.input ? std::optional(best) : std::nullopt;
  }

  Value rewrite(const Cut &cut, PlanEditor &plan) {
    PartialAggregates halves;
    for (const AggregationAttr aggregation : aggregate.getAggregations())
      halves.split(aggregation, aggregate.getLoc(), plan);
    SmallVector<Definition> below;
    SmallVector<Definition> above;
    if (map)
      for (const Definition &definition : plan.takeDefinitions(map))
        (arguments.contains(definition.column) ? below : above)
            .push_back(definition);
    cut.input->set(plan.aggregate(plan.map(cut.input->get(), below),
                                  cut.keys.getArrayRef(), halves.parts));
    const Value pieces = map ? map.getInput() : aggregate.getInput();
    return halves.finish(plan.map(pieces, above), aggregate.getKeys(), plan);
  }

  /// A column is computed on only one side of the cut.
  bool isPossible() {
    return llvm::all_of(aggregate.getAggregations(),
                        PartialAggregates::canSplit) &&
           llvm::none_of(aggregate.getKeys(), [&](ColumnAttr key) {
             return computed.contains(key) && arguments.contains(key);
           });
  }

private:
  ColumnSet sourcesOf(ArrayRef<ColumnAttr> columns) const {
    ColumnSet sources;
    for (const ColumnAttr column : columns) {
      if (const Value value = computed.lookup(column))
        sql::collectColumns(value, sources);
      else
        sources.insert(column);
    }
    return sources;
  }

  double groupingCost(ArrayRef<ColumnAttr> keys, double groups) const {
    double cost = lookupCost(groups);
    for (const ColumnAttr key : keys) {
      const bool isString =
          key.getType().getLogical().isString() && !coded.contains(key);
      cost += isString ? kStringCost : kKeyCost;
      if (const Value value = computed.lookup(key))
        cost += value.getDefiningOp<sql::CallOp>() ? kStringCost : kKeyCost;
    }
    return cost;
  }

  /// The cut's cost is what it adds to `before`, the cost of all above it.
  Cut weigh(OpOperand &input, const ColumnSet &read, double before) {
    Cut cut{.input = &input};
    for (const ColumnAttr column : columnsOf(input.get()))
      if (read.contains(column))
        cut.keys.insert(column);
    // Without keys, even no rows would make a group.
    if (cut.keys.empty() || llvm::any_of(cut.keys, hasLookalikes))
      return cut;
    const ArrayRef<ColumnAttr> keys = cut.keys.getArrayRef();
    const double rows = estimator.rows(input.get());
    const double groups = estimator.groups(keys, rows);
    const double after = kPipelineCost + rows * groupingCost(keys, groups) +
                         groups * kGroupCost + before * groups / rows;
    cut.cost = after - kWorthwhile * before;
    return cut;
  }

  /// Null if there is none, or if its rows could not be grouped first.
  OpOperand *sideWith(const ColumnSet &sources, JoinOp join) {
    const auto has = [&](Value side) {
      return llvm::set_is_subset(sources, columnsOf(side));
    };
    const JoinKind kind = join.getKind();
    if (kind == JoinKind::Full || join.getMarkerAttr())
      return nullptr;
    if (has(join.getLeft()))
      return &join.getLeftMutable();
    // A row that is padded with NULLs must add nothing to its group.
    const bool ignoresPadding =
        !countsRows && llvm::none_of(arguments, [&](ColumnAttr argument) {
          return computed.contains(argument);
        });
    const bool fits =
        kind == JoinKind::Inner || (kind == JoinKind::Left && ignoresPadding);
    return fits && has(join.getRight()) ? &join.getRightMutable() : nullptr;
  }

  AggregateOp aggregate;
  MapOp map;
  CardinalityEstimator &estimator;
  const DenseSet<ColumnAttr> &coded;
  /// Whether they can be computed for rows that a join will drop.
  bool argumentsAreSafe;
  DenseMap<ColumnAttr, Value> computed;
  ColumnSet arguments;
  bool countsRows = false;
};

/// Says cheaply whether an aggregate is worth a closer look.
bool isCandidate(AggregateOp aggregate) {
  Operation *input = aggregate.getInput().getDefiningOp();
  const auto rows = input->getAttrOfType<IntegerAttr>(kRowsAttrName);
  return isa<MapOp, JoinOp>(input) && !aggregate.getKeys().empty() &&
         (!rows || static_cast<double>(rows.getInt()) >= kCachedRows);
}

/// Gives whether it has changed anything.
bool aggregateEarly(QueryOp query, const plait::TableSet *tables) {
  PlanEditor plan(query);
  const SmallVector<Operation *> operators = plan.operators();
  CardinalityEstimator estimator(tables);
  std::optional<ErrorAnalysis> errors;
  DenseSet<ColumnAttr> coded;
  SmallVector<std::tuple<Operation *, EarlyAggregation, Cut>, 0> chosen;
  for (Operation *op : operators) {
    if (auto scan = dyn_cast<ScanOp>(op))
      for (const FieldAttr field : scan.getFields())
        if (field.getDictionary() > 0)
          coded.insert(field.getColumn());
    auto aggregate = dyn_cast<AggregateOp>(op);
    if (!aggregate || !isCandidate(aggregate))
      continue;
    if (!errors) {
      errors.emplace(operators);
      estimator.noteJoins(operators);
    }
    auto map = aggregate.getInput().getDefiningOp<MapOp>();
    EarlyAggregation early(aggregate, estimator, coded,
                           !map || !errors->mayRaise(*map));
    if (early.isPossible())
      if (std::optional<Cut> cut = early.findCut())
        chosen.emplace_back(op, std::move(early), std::move(*cut));
  }
  // From the top, since a cut may lie just above another aggregate.
  for (auto &[op, early, cut] : llvm::reverse(chosen))
    PlanEditor::replace(op, [&] { return early.rewrite(cut, plan); });
  return !chosen.empty();
}

struct AggregateEarly final : impl::AggregateEarlyBase<AggregateEarly> {
  explicit AggregateEarly(const plait::TableSet *tables = nullptr)
      : tables(tables) {}

  void runOnOperation() override {
    if (!aggregateEarly(getOperation(), tables))
      return;
    OpPassManager again(QueryOp::getOperationName());
    again.addPass(createOrderJoins(tables));
    if (failed(runPipeline(again, getOperation())))
      signalPassFailure();
  }

  const plait::TableSet *tables;
};

} // namespace

std::unique_ptr<Pass> createAggregateEarly(const plait::TableSet *tables) {
  return std::make_unique<AggregateEarly>(tables);
}

} // namespace mlir::rel
