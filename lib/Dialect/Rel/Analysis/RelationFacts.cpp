#include "plait/Dialect/Rel/Analysis/RelationFacts.h"

#include "plait/Catalog/Window.h"
#include "plait/Dialect/Rel/Analysis/Comparisons.h"
#include "plait/Dialect/Rel/Analysis/NullRejection.h"

#include "llvm/ADT/TypeSwitch.h"

#include <limits>

using namespace mlir;
using namespace mlir::rel;
using plait::Int128;
using plait::IntegerRange;
using sql::ColumnAttr;
using sql::ColumnFacts;
using sql::Facts;

/// A column that `columns` lacks comes from the left side of a lateral join.
static Facts factsOf(const ColumnFacts &columns, ColumnAttr column) {
  return columns.lookup_or(column, Facts::of(column.getType().getLogical()));
}

/// A product of bounds, in which no rows times unboundedly many are none.
static double times(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }

/// Narrows the range of a column that `condition` compares with a literal.
static void narrowRange(Value condition, ColumnFacts &columns) {
  auto compare = condition.getDefiningOp<sql::CompareOp>();
  const auto found = columns.find(testedColumn(condition));
  if (!compare || found == columns.end())
    return;
  IntegerRange &range = found->second.range;
  range = passingRange(compare, range).value_or(range);
}

/// Adds what holds in the rows for which all `conditions` are true.
static void assume(Region &conditions, ColumnFacts &columns) {
  sql::ColumnSet notNull;
  for (const Value condition : sql::yielded(conditions)) {
    collectRejectedNulls(condition, notNull);
    narrowRange(condition, columns);
  }
  for (const ColumnAttr column : notNull)
    if (const auto found = columns.find(column); found != columns.end())
      found->second.nullable = false;
}

static RelationFacts infer(ScanOp scan, FactAnalysis &) {
  RelationFacts facts;
  facts.maxRows = scan.getExact() ? static_cast<double>(scan.getRows())
                                  : std::numeric_limits<double>::infinity();
  facts.columns.reserve(scan.getFields().size());
  for (const FieldAttr field : scan.getFields())
    facts.columns[field.getColumn()] =
        field.getFacts().getFacts(field.getColumn().getType());
  return facts;
}

static RelationFacts infer(ValuesOp values, FactAnalysis &) {
  RelationFacts facts;
  facts.maxRows = static_cast<double>(values.getRows().size());
  for (const auto [index, column] : llvm::enumerate(values.getColumns())) {
    const bool hasRange = column.getType().getLogical().isIntegerBacked();
    bool nullable = false;
    std::optional<IntegerRange> range;
    for (const sql::LiteralsAttr row : values.getRows()) {
      const sql::LiteralAttr literal = row.getValue()[index];
      nullable |= literal.getNull();
      if (literal.getNull() || !hasRange)
        continue;
      const auto value = literal.getDatum().as<Int128>();
      range = range.value_or(IntegerRange{value, value}).join({value, value});
    }
    facts.columns[column] = {nullable, range.value_or(IntegerRange())};
  }
  return facts;
}

static RelationFacts infer(FilterOp filter, FactAnalysis &analysis) {
  RelationFacts facts = analysis.of(filter.getInput());
  assume(filter.getConditions(), facts.columns);
  return facts;
}

static RelationFacts infer(MapOp map, FactAnalysis &analysis) {
  const RelationFacts &input = analysis.of(map.getInput());
  RelationFacts facts = input;
  sql::ExpressionFacts expressions(input.columns);
  for (const auto [column, value] :
       llvm::zip(map.getColumns(), sql::yielded(map.getExpressions()))) {
    const Facts found = expressions.of(value);
    facts.columns[column] = {found.nullable, found.range};
  }
  return facts;
}

static double maxJoinRows(JoinKind kind, double left, double right) {
  switch (kind) {
  case JoinKind::Inner:
    return times(left, right);
  case JoinKind::Left:
    return times(left, std::max(right, 1.0));
  case JoinKind::Full:
    return std::max(times(left, right), left + right);
  default:
    return left;
  }
}

static RelationFacts infer(JoinOp join, FactAnalysis &analysis) {
  const JoinKind kind = join.getKind();
  const RelationFacts &right = analysis.of(join.getRight());
  RelationFacts facts = analysis.of(join.getLeft());
  facts.maxRows = maxJoinRows(kind, facts.maxRows, right.maxRows);

  if (kind == JoinKind::Full)
    for (auto &entry : facts.columns)
      entry.second.nullable = true;
  if (join.keepsRightColumns())
    for (const auto &[column, known] : right.columns)
      facts.columns[column] = {known.nullable || kind != JoinKind::Inner,
                               known.range};
  if (kind == JoinKind::Inner || kind == JoinKind::Semi)
    assume(join.getConditions(), facts.columns);
  if (const ColumnAttr marker = join.getMarkerAttr())
    facts.columns[marker] =
        Facts::of(plait::TypeId::Boolean, join.getThreeValued());
  return facts;
}

/// Holds the sum of up to `count` values of `range`, or else `limits` does not.
static IntegerRange sumRange(IntegerRange range, Int128 count,
                             IntegerRange limits) {
  const auto extreme = [&](Int128 value, Int128 limit) {
    Int128 total = 0;
    return __builtin_mul_overflow(value, count, &total)
               ? limit
               : std::clamp(total, limits.min, limits.max);
  };
  return {extreme(std::min<Int128>(range.min, 0), limits.min),
          extreme(std::max<Int128>(range.max, 0), limits.max)};
}

static Facts inferAggregation(AggregationAttr aggregation,
                              const RelationFacts &input, bool keyed) {
  if (aggregation.getKind() == AggregateKind::Kernel)
    return Facts::of(aggregation.getResult().getType().getLogical());
  const Facts argument =
      aggregation.getArguments().empty()
          ? Facts{.nullable = false}
          : factsOf(input.columns, aggregation.getArguments().front());
  const bool mayBeEmpty = !keyed || argument.nullable;
  const Int128 count = input.maxRows < 0x1p62
                           ? static_cast<Int128>(std::max(input.maxRows, 1.0))
                           : std::numeric_limits<int64_t>::max();
  if (aggregation.getKind() == AggregateKind::Count)
    return {false, {mayBeEmpty ? 0 : 1, count}};
  const plait::LogicalType type =
      aggregation.getResult().getType().getLogical();
  if (aggregation.getKind() == AggregateKind::Sum && type.isIntegerBacked())
    return {mayBeEmpty, sumRange(argument.range, count, type.range())};
  return {mayBeEmpty, argument.range};
}

/// How many values a column can take, counting NULL.
static double maxValues(ColumnAttr column, const Facts &facts) {
  if (!column.getType().getLogical().isIntegerBacked())
    return std::numeric_limits<double>::infinity();
  return widthOf(facts.range) + (facts.nullable ? 1 : 0);
}

static RelationFacts infer(AggregateOp aggregate, FactAnalysis &analysis) {
  const RelationFacts &input = analysis.of(aggregate.getInput());
  const bool keyed = !aggregate.getKeys().empty();
  RelationFacts facts;
  facts.maxRows = 1;
  for (const ColumnAttr key : aggregate.getKeys()) {
    facts.columns[key] = factsOf(input.columns, key);
    facts.maxRows *= maxValues(key, facts.columns[key]);
  }
  if (keyed)
    facts.maxRows = std::min(facts.maxRows, input.maxRows);
  for (const AggregationAttr aggregation : aggregate.getAggregations())
    facts.columns[aggregation.getResult()] =
        inferAggregation(aggregation, input, keyed);
  return facts;
}

static RelationFacts slice(RelationFacts facts, std::optional<uint64_t> limit) {
  if (limit)
    facts.maxRows = std::min(facts.maxRows, static_cast<double>(*limit));
  return facts;
}

static RelationFacts infer(SortOp sort, FactAnalysis &analysis) {
  return slice(analysis.of(sort.getInput()),
               sort.getPer() == 0 ? sort.getLimit() : std::nullopt);
}

static RelationFacts infer(LimitOp limit, FactAnalysis &analysis) {
  return slice(analysis.of(limit.getInput()), limit.getLimit());
}

/// Adds the rows of `input`, whose `sources` become `columns`.
static void append(RelationFacts &facts, const RelationFacts &input,
                   ArrayRef<ColumnAttr> columns, ArrayRef<ColumnAttr> sources) {
  facts.maxRows += input.maxRows;
  for (const auto [column, source] : llvm::zip(columns, sources)) {
    const Facts added = factsOf(input.columns, source);
    Facts &known = facts.columns.try_emplace(column, added).first->second;
    known = known.join(added);
  }
}

static RelationFacts infer(UnionOp op, FactAnalysis &analysis) {
  RelationFacts facts;
  for (const auto [input, sources] : llvm::zip(op.getInputs(), op.getSources()))
    append(facts, analysis.of(input), op.getColumns(), sources.getValue());
  return facts;
}

static RelationFacts infer(ReferenceOp op, FactAnalysis &analysis) {
  RelationFacts facts;
  append(facts, analysis.of(op.getInput()), op.getColumns(), op.getSources());
  return facts;
}

static RelationFacts infer(ExpandOp op, FactAnalysis &analysis) {
  RelationFacts facts = analysis.of(op.getInput());
  const Int128 most =
      std::max<Int128>(factsOf(facts.columns, op.getCount()).range.max, 1);
  facts.columns[op.getIndex()] = {false, {0, most - 1}};
  facts.maxRows = times(facts.maxRows, static_cast<double>(most));
  return facts;
}

static RelationFacts infer(DrawOp op, FactAnalysis &analysis) {
  RelationFacts facts = analysis.of(op.getInput());
  facts.columns[op.getColumn()] = {.nullable = false};
  return facts;
}

static RelationFacts infer(WindowOp op, FactAnalysis &analysis) {
  using enum plait::WindowFunction;
  RelationFacts facts = analysis.of(op.getInput());
  for (const sql::WindowAttr call : op.getCalls()) {
    const auto function =
        plait::findWindowFunction(call.getFunction().getValue());
    const bool counts =
        llvm::is_contained({RowNumber, Rank, DenseRank, Count}, function);
    facts.columns[call.getResult()] =
        counts
            ? Facts{false,
                    {0, static_cast<Int128>(std::min(facts.maxRows, 0x1p62))}}
            : Facts::of(call.getResult().getType().getLogical());
  }
  return facts;
}

/// What rounds make of values is not worth finding out.
static RelationFacts unknown(ArrayRef<ColumnAttr> columns) {
  RelationFacts facts;
  facts.maxRows = std::numeric_limits<double>::infinity();
  for (const ColumnAttr column : columns)
    facts.columns[column] = Facts::of(column.getType().getLogical());
  return facts;
}

static RelationFacts infer(RecursiveOp op, FactAnalysis &) {
  return unknown(op.getColumns());
}

static RelationFacts infer(WorkingOp op, FactAnalysis &) {
  return unknown(op.getColumns());
}

const RelationFacts &FactAnalysis::of(Value relation) {
  if (const auto found = known.find(relation); found != known.end())
    return *found->second;
  auto facts = std::make_unique<RelationFacts>(
      llvm::TypeSwitch<Operation *, RelationFacts>(relation.getDefiningOp())
          .Case<ScanOp, ValuesOp, FilterOp, MapOp, JoinOp, AggregateOp, SortOp,
                LimitOp, UnionOp, ReferenceOp, ExpandOp, DrawOp, WindowOp,
                RecursiveOp, WorkingOp>(
              [&](auto op) { return infer(op, *this); }));
  return *(known[relation] = std::move(facts));
}

ColumnFacts FactAnalysis::ofInputs(Operation *op) {
  ColumnFacts columns = of(op->getOperand(0)).columns;
  for (const Value input : op->getOperands().drop_front())
    columns.insert_range(of(input).columns);
  return columns;
}
