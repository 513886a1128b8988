#include "Translator.h"

namespace mlir::operate {

using sql::ColumnAttr;

static Accumulator accumulatorFor(rel::AggregateKind kind) {
  switch (kind) {
  case rel::AggregateKind::Count:
    return Accumulator::Count;
  case rel::AggregateKind::Sum:
    return Accumulator::Sum;
  case rel::AggregateKind::Min:
    return Accumulator::Min;
  case rel::AggregateKind::Max:
    return Accumulator::Max;
  case rel::AggregateKind::Kernel:
    return Accumulator::Kernel;
  case rel::AggregateKind::Any:
    break;
  }
  return Accumulator::Any;
}

/// An array needs no hashing and no comparing, but each worker must clear and
/// merge all of its places.
static bool suitsArray(SchemaAttr schema, double inputRows) {
  constexpr double kAlwaysCheap = 1024;
  constexpr double kMostPlaces = 1 << 21;
  return schema.keyCombinations() <=
         std::min(kAlwaysCheap + inputRows / 4, kMostPlaces);
}

Stream Translator::translateOp(rel::AggregateOp op, Needed needed) {
  const Location loc = op.getLoc();
  sql::ColumnSet read;
  op.collectReadColumns(read);

  // A map just beneath becomes part of the region that feeds the state.
  DenseMap<ColumnAttr, Value> computed;
  auto map = op.getInput().getDefiningOp<rel::MapOp>();
  if (map) {
    map.collectReadColumns(read);
    for (const auto [column, value] :
         llvm::zip(map.getColumns(), sql::yielded(map.getExpressions())))
      computed[column] = value;
  }
  Stream input = translate(map ? map.getInput() : op.getInput(), read);

  // All counts of stored values that cannot be NULL share one accumulator,
  // which has no argument.
  SmallVector<SlotAttr> accumulators;
  SmallVector<ColumnAttr> arguments;
  SmallVector<ColumnAttr> rowCounts;
  for (const rel::AggregationAttr aggregation : op.getAggregations()) {
    const ColumnAttr result = aggregation.getResult();
    const bool countsRows =
        aggregation.getKind() == rel::AggregateKind::Count &&
        llvm::none_of(aggregation.getArguments(), [&](ColumnAttr argument) {
          return slotOf(op.getInput(), argument).facts().nullable ||
                 computed.contains(argument);
        });
    if (countsRows)
      rowCounts.push_back(result);
    if (countsRows && rowCounts.size() > 1)
      continue;
    if (countsRows)
      arguments.emplace_back();
    else
      llvm::append_range(arguments, aggregation.getArguments());
    accumulators.push_back(SlotAttr::get(result, slotOf(op, result).facts(),
                                         accumulatorFor(aggregation.getKind()),
                                         aggregation.getKernel()));
  }

  const auto schema = SchemaAttr::get(
      context, slotsOf(op.getInput(), op.getKeys()), accumulators);
  const ArrayRef<ColumnAttr> keys = op.getKeys();
  const auto inputs = [&](OpBuilder &b) {
    IRMapping copies;
    SmallVector<Value> values;
    for (const ColumnAttr column :
         llvm::concat<const ColumnAttr>(keys, arguments)) {
      if (!column)
        values.push_back(sql::createConstant(b, loc, true));
      else if (const Value value = computed.lookup(column))
        values.push_back(sql::cloneExpression(b, value, copies));
      else
        values.push_back(sql::ColumnOp::create(b, loc, column));
    }
    return values;
  };

  Stream stream;
  if (op.getKeys().empty()) {
    const auto type = PlainAggregateContextType::get(context, schema);
    const Value state = plan.closeInto<PlainAggregateSourceOp>(
        std::move(input), loc,
        [&](OpBuilder &b, Value worker) {
          return PlainAggregateInitOp::create(b, loc, type, worker);
        },
        inputs);
    stream = readState<PlainAggregateSinkOp, BatchType>(state, loc, 1);
  } else {
    const auto type = GroupAggregateContextType::get(context, schema);
    const bool dense = suitsArray(schema, estimateRows(op.getInput()));
    const Value state = plan.closeInto<GroupAggregateSourceOp>(
        std::move(input), loc,
        [&](OpBuilder &b, Value worker) {
          return GroupAggregateInitOp::create(b, loc, type, worker, dense,
                                              estimateRows(op) > kCachedRows);
        },
        inputs);
    stream = readState<GroupAggregateSinkOp>(state, loc, estimateRows(op));
  }

  if (rowCounts.size() < 2)
    return stream;
  const ArrayRef<ColumnAttr> copies = ArrayRef(rowCounts).drop_front();
  const SmallVector<ColumnAttr> sources(copies.size(), rowCounts.front());
  return rename(std::move(stream), loc, sources, copies, needed);
}

} // namespace mlir::operate
