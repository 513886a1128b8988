#include "plait/Dialect/Rel/Analysis/Cardinality.h"

#include "plait/Dialect/Rel/Analysis/Comparisons.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::rel;
using sql::ColumnAttr;

/// The left and the right column of a condition that equates two columns.
static std::optional<std::pair<ColumnAttr, ColumnAttr>>
asKey(Value condition, const sql::ColumnSet &right) {
  sql::CompareOp equality = asEquality(condition);
  if (!equality)
    return std::nullopt;
  const ColumnAttr a = sql::asColumn(equality.getLhs());
  const ColumnAttr b = sql::asColumn(equality.getRhs());
  if (!a || !b || right.contains(a) == right.contains(b))
    return std::nullopt;
  return right.contains(b) ? std::pair(a, b) : std::pair(b, a);
}

double CardinalityEstimator::rows(Value relation) {
  if (const auto found = known.find(relation); found != known.end())
    return found->second;
  const double count =
      llvm::TypeSwitch<Operation *, double>(relation.getDefiningOp())
          .Case<ScanOp, ValuesOp, FilterOp, MapOp, JoinOp, AggregateOp, SortOp,
                LimitOp, UnionOp, ReferenceOp, ExpandOp, DrawOp, WindowOp,
                RecursiveOp, WorkingOp>([&](auto op) { return estimate(op); });
  return known[relation] = clampRows(count);
}

double CardinalityEstimator::groups(ArrayRef<ColumnAttr> keys,
                                    double rows) const {
  double combinations = 1;
  for (const ColumnAttr key : keys)
    combinations = clampRows(combinations * of(key).distinct);
  return std::min(combinations, rows);
}

void CardinalityEstimator::define(Operation *op, ColumnAttr column, double rows,
                                  ColumnEstimate estimate) {
  estimate.source = op;
  estimate.sourceRows = clampRows(rows);
  estimate.distinct = clampRows(std::min(estimate.distinct, rows));
  columns[column] = estimate;
}

double CardinalityEstimator::estimate(ScanOp scan) {
  const auto count = static_cast<double>(scan.getRows());
  for (const FieldAttr field : scan.getFields()) {
    const uint64_t counted =
        field.getDictionary() > 0 ? field.getDictionary() : field.getDistinct();
    ColumnEstimate column{.distinct = counted > 0 ? static_cast<double>(counted)
                                                  : count,
                          .counted = counted > 0,
                          .range = field.getFacts().getRange()};
    if (column.range)
      column.distinct = std::min(column.distinct, widthOf(*column.range));
    define(scan, field.getColumn(), count, column);
  }
  return count;
}

double CardinalityEstimator::estimate(ValuesOp values) {
  const auto count = static_cast<double>(values.getRows().size());
  for (const ColumnAttr column : values.getColumns())
    define(values, column, count, {.distinct = count});
  return count;
}

double CardinalityEstimator::estimate(MapOp map) {
  const double count = rows(map.getInput());
  for (const auto [column, value] :
       llvm::zip(map.getColumns(), sql::yielded(map.getExpressions()))) {
    if (sql::asColumn(value))
      columns[column] = of(value);
    else
      define(map, column, count, of(value));
  }
  return count;
}

double CardinalityEstimator::fanOut(JoinOp join) {
  // Statistics cannot show that every row has a partner.
  constexpr double kLeastUnmatched = 0.1;
  const double right = rows(join.getRight());
  const sql::ColumnSet rightColumns = columnsOf(join.getRight());
  SmallVector<KeyEstimate> keys;
  double partners = right;
  double keysPresent = 1;
  for (const Value condition : sql::yielded(join.getConditions())) {
    if (const auto key = asKey(condition, rightColumns)) {
      const auto &[l, r] = keys.emplace_back(of(key->first), of(key->second));
      keysPresent *= std::min({r.distinct, right, l.distinct}) / l.distinct;
    } else {
      partners *= selectivity(condition);
    }
  }
  partners *= keySelectivity(keys);

  const double matched = std::min(partners, keysPresent);
  switch (join.getKind()) {
  case JoinKind::Inner:
    return partners;
  case JoinKind::Left:
  case JoinKind::Full:
    return std::max(partners, 1.0);
  case JoinKind::Semi:
    return matched;
  case JoinKind::Anti:
    return std::max(1 - matched, kLeastUnmatched);
  case JoinKind::Mark:
  case JoinKind::Single:
    break;
  }
  return 1;
}

double CardinalityEstimator::estimate(JoinOp join) {
  const double left = rows(join.getLeft());
  const double right = rows(join.getRight());
  const double count = left * fanOut(join);
  if (const ColumnAttr marker = join.getMarkerAttr())
    define(join, marker, count, {.distinct = 2});
  if (join.getKind() == JoinKind::Full)
    return std::max(count, right);
  if (join.getKind() != JoinKind::Inner && join.getKind() != JoinKind::Semi)
    return count;

  // Only the keys that both sides have are left, and likewise their
  // combinations.
  const sql::ColumnSet rightColumns = columnsOf(join.getRight());
  SmallVector<std::pair<ColumnAttr, ColumnAttr>, 2> keys;
  for (const Value condition : sql::yielded(join.getConditions()))
    if (const auto key = asKey(condition, rightColumns))
      keys.push_back(*key);
  for (const auto &[a, b] : keys) {
    const double common = std::min(groups(a, left), groups(b, right));
    for (const ColumnAttr column : {a, b}) {
      ColumnEstimate &key = columns[column];
      key.distinct = common;
      if (keys.size() > 1)
        key.sourceRows = std::min({key.sourceRows, left, right});
    }
  }
  return count;
}

double CardinalityEstimator::estimate(AggregateOp aggregate) {
  const double count = groups(aggregate.getKeys(), rows(aggregate.getInput()));
  for (const AggregationAttr aggregation : aggregate.getAggregations())
    define(aggregate, aggregation.getResult(), count, {.distinct = count});
  return count;
}

double CardinalityEstimator::estimate(SortOp sort) {
  const double input = rows(sort.getInput());
  if (!sort.getLimit())
    return input;
  const auto runKeys =
      llvm::map_to_vector(sort.getKeys().take_front(sort.getPer()),
                          [](SortKeyAttr key) { return key.getColumn(); });
  return std::min(input, groups(runKeys, input) *
                             static_cast<double>(*sort.getLimit()));
}

double CardinalityEstimator::estimate(LimitOp limit) {
  const double input = rows(limit.getInput());
  return limit.getLimit()
             ? std::min(input, static_cast<double>(*limit.getLimit()))
             : input;
}

double CardinalityEstimator::estimate(UnionOp op) {
  double count = 0;
  SmallVector<double> distinct(op.getColumns().size());
  for (const auto [input, sources] :
       llvm::zip(op.getInputs(), op.getSources())) {
    count += rows(input);
    for (const auto [total, source] : llvm::zip(distinct, sources.getValue()))
      total += groups(source, rows(input));
  }
  for (const auto [column, total] : llvm::zip(op.getColumns(), distinct))
    define(op, column, count, {.distinct = total});
  return count;
}

double CardinalityEstimator::estimate(ReferenceOp reference) {
  const double count = rows(reference.getInput());
  for (const auto [column, source] :
       llvm::zip(reference.getColumns(), reference.getSources())) {
    ColumnEstimate estimate = of(source);
    estimate.source = reference;
    columns[column] = estimate;
  }
  return count;
}

double CardinalityEstimator::estimate(ExpandOp op) {
  constexpr double kUsualCopies = 8;
  const double input = rows(op.getInput());
  const std::optional<plait::IntegerRange> counts = of(op.getCount()).range;
  return input * (counts ? static_cast<double>(counts->max) : kUsualCopies);
}

double CardinalityEstimator::estimate(DrawOp op) { return rows(op.getInput()); }

double CardinalityEstimator::estimate(WindowOp op) {
  return rows(op.getInput());
}

double CardinalityEstimator::estimate(RecursiveOp op) {
  constexpr double kUsualRounds = 10;
  return rows(op.getSeed()) + kUsualRounds * rows(op.getStep());
}

double CardinalityEstimator::estimate(WorkingOp) {
  constexpr double kUsualRows = 1000;
  return kUsualRows;
}
