#include "plait/Catalog/Batch.h"
#include "plait/Dialect/Operate/IR/Pipeline.h"
#include "plait/Dialect/Sql/Analysis/ScanFilters.h"

using namespace mlir;
using namespace mlir::operate;

#define GET_OP_CLASSES
#include "plait/Dialect/Operate/IR/OperateOps.cpp.inc"

static bool hasColumn(ArrayRef<SlotAttr> slots, sql::ColumnAttr column) {
  return llvm::any_of(
      slots, [&](SlotAttr slot) { return slot.getColumn() == column; });
}

/// Whether a value of type `given` can go into `slot`, or be compared with it.
static bool fits(Type given, SlotAttr slot) {
  const plait::LogicalType from = sql::logicalType(given);
  const plait::LogicalType to = slot.logicalType();
  if (slot.getAccumulator() == Accumulator::Count)
    return true;
  const bool widens = slot.getAccumulator() == Accumulator::Sum &&
                      from.isExactNumeric() && to.isExactNumeric();
  return (from.id == to.id || widens) && from.scale == to.scale;
}

static LogicalResult verifyFills(Operation *op, TypeRange given,
                                 ArrayRef<SlotAttr> slots) {
  const auto arityOf = [](SlotAttr slot) {
    return slot.aggregate() ? slot.aggregate()->arity : 1;
  };
  size_t wanted = 0;
  for (const SlotAttr slot : slots)
    wanted += arityOf(slot);
  if (given.size() != wanted)
    return op->emitOpError()
           << "has " << given.size() << " values, not " << wanted;
  for (const SlotAttr slot : slots) {
    const TypeRange own = given.take_front(arityOf(slot));
    given = given.drop_front(own.size());
    if (slot.aggregate() ? !slot.aggregate()->gives(
                               slot.logicalType(),
                               llvm::map_to_vector(own, sql::logicalType))
                         : !fits(own.front(), slot))
      return op->emitOpError()
             << "has a value of " << own.front() << " for " << slot.getColumn();
  }
  return success();
}

static SlotAttr anyValueOf(sql::ColumnAttr column) {
  return SlotAttr::get(column, sql::Facts::of(column.getType().getLogical()));
}

static void appendRanks(SchemaAttr schema, SmallVectorImpl<SlotAttr> &slots) {
  for (const OrderAttr rank : schema.rankList())
    slots.push_back(anyValueOf(rank.getColumn()));
}

static LogicalResult verifyStored(Operation *op, sql::ColumnAttr column) {
  if (!hasColumn(schemaOf(op->getResult(0).getType()).getValues(), column))
    return op->emitOpError() << "finds no " << column;
  return success();
}

static LogicalResult verifyOrder(Operation *op, ArrayRef<OrderAttr> order,
                                 size_t leading) {
  for (const OrderAttr key : order)
    if (failed(verifyStored(op, key.getColumn())))
      return failure();
  if (leading > order.size())
    return op->emitOpError() << "groups rows by " << leading << " of "
                             << order.size() << " columns";
  return success();
}

SmallVector<RunOp> operate::runsOf(PlanOp plan) {
  SmallVector<RunOp> runs;
  plan.walk([&](RunOp run) { runs.push_back(run); });
  return runs;
}

ResultOp PlanOp::getResultOp() {
  Block *body = getBody();
  return body->empty() ? ResultOp() : dyn_cast<ResultOp>(body->back());
}

LogicalResult PlanOp::verifyRegions() {
  if (!getResultOp() ||
      !llvm::all_of(*getBody(), llvm::IsaPred<RunOp, IterateOp, ResultOp>))
    return emitOpError() << "must hold operate.run ops, then an operate.result";
  return success();
}

LogicalResult IterateOp::verifyRegions() {
  Block &round = getRound().front();
  const TypeRange rows = (*this)->getResultTypes();
  if (round.getArgumentTypes() != rows || round.empty() ||
      !isa<NextOp>(round.back()) || round.back().getOperandTypes() != rows ||
      !llvm::all_of(round, llvm::IsaPred<RunOp, IterateOp, NextOp>))
    return emitOpError()
           << "needs a round from one buffer like its seed to another";
  return success();
}

LogicalResult RunOp::verifySymbolUses(SymbolTableCollection &symbolTable) {
  auto function = symbolTable.lookupNearestSymbolFrom<func::FuncOp>(
      *this, getPipelineAttr());
  if (!function)
    return emitOpError() << "finds no function " << getPipelineAttr();
  ArrayRef<Type> states = function.getArgumentTypes();
  if (!states.empty() && states.front().isIndex())
    states = states.drop_front();
  if (states != getInputs().getTypes() ||
      function.getResultTypes() != getResultTypes() ||
      (getContinued() &&
       TypeRange(getContinued().getType()) != getResultTypes()))
    return emitOpError() << "does not fit " << function.getFunctionType();

  const Type state = getResult() ? getResult().getType() : Type();
  if (!getContinued() &&
      isa_and_present<PlainAggregateContextType, GroupAggregateContextType>(
          state)) {
    auto merge = getMerge() ? symbolTable.lookupNearestSymbolFrom<func::FuncOp>(
                                  *this, getMergeAttr())
                            : func::FuncOp();
    if (!merge || merge.getArgumentTypes() != ArrayRef{state, state})
      return emitOpError() << "needs a function that merges two states";
  } else if (getMerge()) {
    return emitOpError() << "starts no aggregation to merge";
  }
  return Pipeline::parse(function);
}

LogicalResult ResultOp::verify() {
  const SchemaAttr schema = schemaOf(getRows().getType());
  if (schema && schema.getValues().getValue().take_front(getColumns().size()) !=
                    getColumns())
    return emitOpError() << "must name the first columns of its buffer";
  return success();
}

LogicalResult ScanInitOp::verifyRegions() {
  if (getBatchSize() != plait::kBatchSize)
    return emitOpError() << "supports only a batch_size of "
                         << plait::kBatchSize;
  const ArrayRef<int32_t> keys = getJoinKeys().value_or(ArrayRef<int32_t>());
  if (getJoins().size() != keys.size() ||
      getJoins().size() != getJoinFields().value_or(ArrayRef<int32_t>()).size())
    return emitOpError()
           << "needs one of join_fields and of join_keys for each join";
  for (const auto [join, key] : llvm::zip(getJoins(), keys))
    if (!schemaOf(join.getType()).isSmallIntegerKey(key))
      return emitOpError() << "cannot filter by key " << key;
  if (getFilters().empty() && !getTested())
    return success();
  if (!getTested() || !sql::isConditionRegion(getFilters()))
    return emitOpError() << "needs both tested fields and their conditions";
  const auto tested = llvm::map_to_vector(
      *getTested(), [](FieldAttr field) { return field.getSlot(); });
  for (const Value condition : sql::yielded(getFilters())) {
    const auto filter = sql::matchScanFilter(condition);
    if (!filter || !hasColumn(tested, filter->column))
      return emitOpError() << "has a condition that a scan cannot test";
  }
  return success();
}

LogicalResult ValuesInitOp::verify() {
  for (const sql::LiteralsAttr row : getRows()) {
    const auto types = llvm::map_to_vector(
        row, [](sql::LiteralAttr literal) { return literal.getType(); });
    if (failed(verifyFills(*this, types, getColumns())))
      return failure();
  }
  return success();
}

LogicalResult MapOp::verifyRegions() {
  const auto slots = llvm::map_to_vector(getColumns(), anyValueOf);
  return verifyFills(*this, sql::yielded(getExpressions()).getTypes(), slots);
}

template <typename SourceOp>
static LogicalResult verifySource(SourceOp op, bool accumulates) {
  const SchemaAttr schema = op.getState().getType().getSchema();
  SmallVector<SlotAttr> slots(schema.getKeys().getValue());
  for (const SlotAttr slot : schema.getValues()) {
    if (slot.getAccumulator().has_value() != accumulates)
      return op.emitOpError() << (accumulates ? "needs an" : "allows no")
                              << " accumulator for " << slot.getColumn();
    slots.push_back(slot);
  }
  appendRanks(schema, slots);
  return verifyFills(op, sql::yielded(op.getInputs()).getTypes(), slots);
}

LogicalResult PlainAggregateSourceOp::verifyRegions() {
  return verifySource(*this, /*accumulates=*/true);
}
LogicalResult GroupAggregateSourceOp::verifyRegions() {
  return verifySource(*this, /*accumulates=*/true);
}
LogicalResult HashJoinSourceOp::verifyRegions() {
  return verifySource(*this, /*accumulates=*/false);
}
LogicalResult BufferSourceOp::verifyRegions() {
  return verifySource(*this, /*accumulates=*/false);
}

LogicalResult GroupAggregateInitOp::verify() {
  if (getDense() && getType().getSchema().keyCombinations() > 0x1p32)
    return emitOpError() << "has too many combinations of keys to be dense";
  return success();
}

LogicalResult HashJoinSinkOp::verify() {
  if (!getState().getType().getSchema().getFlagged())
    return emitOpError() << "needs a flagged join";
  return success();
}

LogicalResult HashJoinProbeOp::verifyRegions() {
  const SchemaAttr schema = getState().getType().getSchema();
  const ProbeKind kind = getKind();
  const bool marks = kind == ProbeKind::Mark || kind == ProbeKind::Any ||
                     kind == ProbeKind::In || kind == ProbeKind::Single;
  if (marks != getMarker().has_value())
    return emitOpError() << (marks ? "needs a" : "allows no") << " marker";
  const bool hasConditions = !sql::yielded(getConditions()).empty();
  if (kind == ProbeKind::Any && !hasConditions)
    return emitOpError() << "needs a condition to test";
  if (kind == ProbeKind::In && (hasConditions || schema.getKeys().size() != 1))
    return emitOpError() << "needs one key and no condition";
  if (kind == ProbeKind::Flag && !schema.getFlagged())
    return emitOpError() << "needs a flagged join";
  SmallVector<SlotAttr> slots(schema.getKeys().getValue());
  appendRanks(schema, slots);
  return verifyFills(*this, sql::yielded(getKeys()).getTypes(), slots);
}

LogicalResult ExpandOp::verify() {
  return success(succeeded(sql::verifyColumnType(*this, getCount(),
                                                 plait::TypeId::BigInt)) &&
                 succeeded(sql::verifyColumnType(*this, getIndex(),
                                                 plait::TypeId::BigInt)));
}

LogicalResult DrawOp::verify() {
  return sql::verifyColumnType(*this, getColumn(), plait::TypeId::Double);
}

LogicalResult BufferInitOp::verify() {
  return verifyOrder(*this, getOrder().value_or(ArrayRef<OrderAttr>()),
                     getPer());
}

LogicalResult WindowInitOp::verify() {
  const SlotsAttr computed = getType().getSchema().getComputed();
  if (!computed ||
      !llvm::equal(llvm::map_range(computed, std::mem_fn(&SlotAttr::getColumn)),
                   llvm::map_range(getCalls(),
                                   std::mem_fn(&sql::WindowAttr::getResult))))
    return emitOpError() << "needs a computed slot for each call";
  for (const sql::WindowAttr call : getCalls())
    for (const sql::ColumnAttr column : call.getReadColumns())
      if (failed(verifyStored(*this, column)))
        return failure();
  return verifyOrder(*this, getOrder(), getPartition());
}
