#include "plait/Dialect/Operate/IR/Pipeline.h"

namespace mlir::operate {

FailureOr<Pipeline> Pipeline::parse(func::FuncOp function) {
  Pipeline pipeline{.function = function};
  SmallVector<Operation *> origins;
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<ScanNextOp, PlainAggregateSinkOp>(op))
      origins.push_back(op);
    else if (isa<PlainAggregateInitOp, GroupAggregateInitOp, HashJoinInitOp,
                 BufferInitOp, WindowInitOp>(op))
      pipeline.init = op;
    return op->getDialect() == function->getDialect() ||
                   !op->hasTrait<OpTrait::IsIsolatedFromAbove>()
               ? WalkResult::advance()
               : WalkResult::skip();
  });
  if (origins.size() != 1)
    return function.emitOpError() << "must take its batches from one source";

  Operation *last = origins.front();
  pipeline.source =
      isa<ScanNextOp>(last) ? last->getOperand(0).getDefiningOp() : last;
  if (!pipeline.source || !isa<OperateDialect>(pipeline.source->getDialect()))
    return function.emitOpError() << "must open its own source";
  while (!last->use_empty()) {
    if (!last->hasOneUse())
      return last->emitOpError() << "gives a batch that is used twice";
    last = *last->user_begin();
    if (!isa<OperateDialect>(last->getDialect()) && !isa<func::ReturnOp>(last))
      return last->emitOpError() << "cannot take a batch";
    pipeline.chain.push_back(last);
  }
  if (last->getNumResults() == 0 && last->getNumOperands() == 2 &&
      last->getOperand(1).getDefiningOp() != pipeline.init)
    return last->emitOpError() << "must feed the pipeline's own state";
  return pipeline;
}

unsigned Pipeline::inputIndex(Value state) const {
  const auto argument = cast<BlockArgument>(state);
  const bool afterWorker =
      argument.getOwner()->getArgument(0).getType().isIndex();
  return argument.getArgNumber() - (afterWorker ? 1 : 0);
}

void collectReadColumns(Operation *op, sql::ColumnSet &columns) {
  if (auto expand = dyn_cast<ExpandOp>(op))
    columns.insert(expand.getCount());
  for (Region &region : op->getRegions())
    sql::collectColumns(region, columns);
}

} // namespace mlir::operate
