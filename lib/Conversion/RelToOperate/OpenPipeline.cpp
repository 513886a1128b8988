#include "OpenPipeline.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::operate {

SmallVector<Value> readColumns(OpBuilder &builder, Location loc,
                               ArrayRef<sql::ColumnAttr> columns) {
  SmallVector<Value> values;
  for (const sql::ColumnAttr column : columns)
    values.push_back(sql::ColumnOp::create(builder, loc, column));
  return values;
}

OpenPipeline::OpenPipeline(Location loc, double rows,
                           function_ref<Value(OpenPipeline &)> open)
    : chainEnd(loc.getContext()), rows(rows) {
  OpBuilder &b = chainEnd;
  function =
      func::FuncOp::create(loc, "", b.getFunctionType(b.getIndexType(), {}));
  b.setInsertionPointToStart(function->addEntryBlock());
  current = open(*this);
  loops = isa<ScanContextType>(current.getType());
  if (!loops)
    return;

  const Value scan = current;
  auto loop = scf::WhileOp::create(
      b, loc, TypeRange(), ValueRange(),
      [&](OpBuilder &before, Location, ValueRange) {
        const Value more =
            HasMoreBatchOp::create(before, loc, before.getI1Type(), scan);
        scf::ConditionOp::create(before, loc, more, ValueRange());
      },
      [&](OpBuilder &body, Location, ValueRange) {
        advance(ScanNextOp::create(body, loc, body.getType<BatchType>(), scan));
        scf::YieldOp::create(body, loc);
      });
  ScanDestroyOp::create(b, loc, scan);
  b.setInsertionPoint(loop.getYieldOp());
}

Value OpenPipeline::read(Value state) {
  inputs.push_back(state);
  return function->front().addArgument(state.getType(), state.getLoc());
}

void OpenPipeline::filter(Location loc, BuildValues conditions) {
  sql::buildExpressions(append<FilterOp>(loc).getConditions(), loc, conditions);
}

void OpenPipeline::map(Location loc, ArrayRef<sql::ColumnAttr> columns,
                       BuildValues values) {
  if (!columns.empty())
    sql::buildExpressions(append<MapOp>(loc, columns).getExpressions(), loc,
                          values);
}

Value OpenPipeline::initialize(
    function_ref<Value(OpBuilder &, Value worker)> create) {
  OpBuilder start = OpBuilder::atBlockBegin(&function->front());
  return create(start, function->getArgument(0));
}

PlanBuilder::PlanBuilder(ModuleOp module, Location loc)
    : functions(OpBuilder::atBlockEnd(module.getBody())),
      schedule(module.getContext()), plan(PlanOp::create(functions, loc)),
      merges(OpBuilder::atBlockEnd(module.getBody())) {
  functions.setInsertionPoint(plan);
  schedule.setInsertionPointToStart(&plan.getBodyRegion().emplaceBlock());
}

Value PlanBuilder::close(OpenPipeline pipeline, Value returned,
                         Value continued) {
  func::FuncOp function = pipeline.function.release();
  const Location loc = function.getLoc();
  Block &body = function.front();
  const ValueRange results = returned ? ValueRange(returned) : ValueRange();
  OpBuilder end = OpBuilder::atBlockEnd(&body);
  func::ReturnOp::create(end, loc, results);
  if (!pipeline.hasLoop() && body.getArgument(0).use_empty())
    body.eraseArgument(0);
  function.setType(
      end.getFunctionType(body.getArgumentTypes(), results.getTypes()));
  function.setName("pipeline_" + std::to_string(pipelineCount));
  functions.insert(function);

  const Type type = returned ? returned.getType() : Type();
  const FlatSymbolRefAttr merge =
      returned && !continued ? createMerge(loc, type) : FlatSymbolRefAttr();
  ++pipelineCount;
  const auto rows = static_cast<int64_t>(std::min(pipeline.rows, 1e18));
  return RunOp::create(schedule, loc, type, FlatSymbolRefAttr::get(function),
                       pipeline.inputs, continued, merge,
                       schedule.getI64IntegerAttr(rows))
      .getResult();
}

FlatSymbolRefAttr PlanBuilder::createMerge(Location loc, Type state) {
  if (!isa<PlainAggregateContextType, GroupAggregateContextType>(state))
    return {};
  auto function = func::FuncOp::create(
      merges, loc, "merge_" + std::to_string(pipelineCount),
      merges.getFunctionType({state, state}, {}));
  OpBuilder b = OpBuilder::atBlockBegin(function.addEntryBlock());
  const Value into = function.getArgument(0);
  const Value from = function.getArgument(1);
  if (isa<PlainAggregateContextType>(state))
    PlainAggregateMergeOp::create(b, loc, into, from);
  else
    GroupAggregateMergeOp::create(b, loc, into, from);
  func::ReturnOp::create(b, loc);
  return FlatSymbolRefAttr::get(function);
}

void PlanBuilder::finish(Value rows, ArrayRef<SlotAttr> columns) {
  ResultOp::create(schedule, plan.getLoc(), rows, columns);
}

} // namespace mlir::operate
