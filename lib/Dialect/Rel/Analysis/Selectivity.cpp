#include "plait/Dialect/Rel/Analysis/Cardinality.h"
#include "plait/Dialect/Rel/Analysis/Comparisons.h"
#include "plait/Dialect/Rel/Analysis/RelationFacts.h"
#include "plait/Dialect/Sql/Analysis/ScanFilters.h"

// The share of rows that conditions keep: sampled where a table can tell, and
// otherwise by taking values to be uniform and conditions to be independent.

using namespace mlir;
using namespace mlir::rel;
using namespace mlir::sql;

/// For tests of which statistics say nothing.
static constexpr double kMatchShare = 0.1;
static constexpr double kInequalityShare = 1.0 / 3;
static constexpr double kUnknownShare = 0.5;

/// A sample finds too few rows to tell smaller shares apart.
static constexpr double kResolution = 0.002;

static double shareOfOneValue(const ColumnEstimate &column) {
  const double share = 1 / std::max(column.distinct, 1.0);
  return column.counted || column.range ? share : std::max(share, kMatchShare);
}

/// Keys between the same two tables are seldom independent: together they tend
/// to identify a row of the smaller one.
double rel::keySelectivity(ArrayRef<KeyEstimate> keys) {
  struct Composite {
    double combinations = 1;
    double largestCounted = 1;
    double smallerTable = 1;
  };
  llvm::SmallDenseMap<std::pair<Operation *, Operation *>, size_t> positions;
  SmallVector<Composite, 2> composites;
  for (const auto &[a, b] : keys) {
    const auto [entry, isNew] = positions.try_emplace(
        std::minmax(a.source, b.source, std::less()), composites.size());
    Composite &key =
        isNew ? composites.emplace_back() : composites[entry->second];
    key.combinations *= std::max({a.distinct, b.distinct, 1.0});
    key.largestCounted =
        std::max({key.largestCounted, a.counted ? a.distinct : 1,
                  b.counted ? b.distinct : 1});
    key.smallerTable = std::min(a.sourceRows, b.sourceRows);
  }
  double share = 1;
  for (const Composite &key : composites)
    share /= std::max(key.largestCounted,
                      std::min(key.combinations, key.smallerTable));
  return share;
}

ColumnEstimate CardinalityEstimator::of(Value expression) const {
  if (const ColumnAttr column = asColumn(expression))
    return of(column);
  ColumnSet read;
  collectColumns(expression, read);
  ColumnEstimate estimate = read.size() == 1 ? of(read[0]) : ColumnEstimate();
  estimate.distinct =
      groups(read.getArrayRef(), std::numeric_limits<double>::max());
  estimate.counted = false;
  estimate.range.reset();
  return estimate;
}

double CardinalityEstimator::selectivity(CompareOp compare) const {
  const ColumnEstimate lhs = of(compare.getLhs());
  if (!asEquality(compare) && compare.getPredicate() != Predicate::Ne) {
    if (!lhs.range || !asLiteral(compare.getRhs()))
      return kInequalityShare;
    const auto passing = passingRange(compare, *lhs.range);
    return passing ? widthOf(*passing) / widthOf(*lhs.range) : 0;
  }
  const double equal = asLiteral(compare.getRhs())
                           ? shareOfOneValue(lhs)
                           : keySelectivity({{lhs, of(compare.getRhs())}});
  return asEquality(compare) ? equal : std::max(1 - equal, kMatchShare);
}

double CardinalityEstimator::selectivity(Value condition) const {
  return selectivity(condition, 0);
}

double CardinalityEstimator::selectivity(Value condition,
                                         unsigned depth) const {
  // Shared operands would make an unbounded descent take exponential time.
  constexpr unsigned kMaxDepth = 4;
  Operation *op = condition.getDefiningOp();
  if (auto compare = dyn_cast<CompareOp>(op))
    return selectivity(compare);
  if (auto in = dyn_cast<InOp>(op))
    return std::min(1.0, static_cast<double>(in.getValues().size()) *
                             shareOfOneValue(of(in.getInput())));
  if (isa<IsNullOp, CallOp>(op))
    return kMatchShare;
  if (depth == kMaxDepth || !isa<NotOp, AndOp, OrOp, CoalesceOp, TryOp>(op))
    return kUnknownShare;

  if (isa<AndOp, OrOp>(op)) {
    double product = 1;
    for (const Value input : op->getOperands()) {
      const double share = selectivity(input, depth + 1);
      product *= isa<AndOp>(op) ? share : 1 - share;
    }
    return isa<AndOp>(op) ? product : 1 - product;
  }
  const double share = selectivity(op->getOperand(0), depth + 1);
  return isa<NotOp>(op) ? std::max(1 - share, kMatchShare) : share;
}

double CardinalityEstimator::assume(Value condition) {
  const double share = selectivity(condition);
  if (const auto found = columns.find(testedColumn(condition));
      found != columns.end()) {
    ColumnEstimate &column = found->second;
    column.distinct = std::max(1.0, column.distinct * share);
    auto compare = condition.getDefiningOp<CompareOp>();
    if (compare && column.range)
      column.range =
          passingRange(compare, *column.range).value_or(*column.range);
  }
  return share;
}

std::optional<double>
CardinalityEstimator::sample(ScanOp scan, ValueRange conditions,
                             BitVector &covered,
                             std::vector<plait::ScanFilter> filters) const {
  if (!tables)
    return std::nullopt;
  for (const auto [index, condition] : llvm::enumerate(conditions)) {
    std::optional<ColumnFilter> filter = matchScanFilter(condition);
    if (!filter)
      continue;
    const auto *field = llvm::find_if(scan.getFields(), [&](FieldAttr f) {
      return f.getColumn() == filter->column;
    });
    if (field == scan.getFields().end())
      continue;
    filters.push_back({field->getIndex(), std::move(filter->test)});
    covered.set(index);
  }
  const auto table = tables->find(std::string_view(scan.getTable()));
  if (filters.empty() || table == tables->end())
    return std::nullopt;
  return table->second->estimateSelectivity(filters);
}

void CardinalityEstimator::noteJoins(ArrayRef<Operation *> operators) {
  FactAnalysis analysis;
  for (Operation *op : operators) {
    auto join = dyn_cast<JoinOp>(op);
    if (!join)
      continue;
    const auto rangeOf = [&](Value key) -> std::optional<plait::IntegerRange> {
      if (logicalType(key.getType()).isIntegerBacked())
        for (const Value input : join->getOperands()) {
          const ColumnFacts &facts = analysis.of(input).columns;
          if (const auto found = facts.find(asColumn(key));
              found != facts.end())
            return found->second.range;
        }
      return std::nullopt;
    };
    for (const Value condition : yielded(join.getConditions())) {
      CompareOp equality = asEquality(condition);
      for (unsigned side = 0; equality && side < 2; ++side) {
        const auto own = rangeOf(equality->getOperand(side));
        const auto other = rangeOf(equality->getOperand(1 - side));
        if (own && other && own->contains(*other) &&
            4 * widthOf(*other) < widthOf(*own))
          usedKeys[asColumn(equality->getOperand(side))] = *other;
      }
    }
  }
}

/// Sets the distinct count of a key so that a join keeps the share of the other
/// side that `conditions` keep of the keys in use.
void CardinalityEstimator::weighUsedKeys(ScanOp scan, ValueRange conditions,
                                         double passing) {
  for (const FieldAttr field : scan.getFields()) {
    const auto used = usedKeys.find(field.getColumn());
    const std::optional<plait::IntegerRange> range =
        field.getFacts().getRange();
    if (used == usedKeys.end() || !range)
      continue;
    const auto bound = [&](plait::Int128 value) {
      return plait::RangeFilter::Bound{plait::Value(
          field.getColumn().getType().getLogical(), plait::Datum::of(value))};
    };
    BitVector covered(conditions.size());
    const plait::RangeFilter inUse{bound(used->second.min),
                                   bound(used->second.max)};
    double both = sample(scan, conditions, covered, {{field.getIndex(), inUse}})
                      .value_or(0);
    if (both < kResolution)
      both = std::min(passing, kResolution);
    const double kept =
        std::min(1.0, both * widthOf(*range) / widthOf(used->second));
    ColumnEstimate &key = columns[field.getColumn()];
    if (kept > 0)
      key.distinct = clampRows(
          std::min(key.distinct, passing * rows(scan.getResult()) / kept));
  }
}

double CardinalityEstimator::estimate(FilterOp filter) {
  const double input = rows(filter.getInput());
  const ValueRange conditions = yielded(filter.getConditions());
  BitVector covered(conditions.size());
  auto scan = filter.getInput().getDefiningOp<ScanOp>();
  const std::optional<double> sampled =
      scan ? sample(scan, conditions, covered) : std::nullopt;

  double coveredShare = 1;
  double otherShare = 1;
  for (const auto [index, condition] : llvm::enumerate(conditions))
    (covered[index] ? coveredShare : otherShare) *= assume(condition);
  if (sampled)
    coveredShare = *sampled >= kResolution
                       ? *sampled
                       : std::min(coveredShare, kResolution);
  if (sampled)
    weighUsedKeys(scan, conditions, coveredShare);
  return input * coveredShare * otherShare;
}
