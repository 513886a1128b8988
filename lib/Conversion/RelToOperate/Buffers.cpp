#include "Translator.h"

namespace mlir::operate {

using sql::ColumnAttr;
using sql::ColumnSet;

static OrderAttr orderOf(rel::SortKeyAttr key) {
  return OrderAttr::get(key.getContext(), key.getColumn(), key.getDescending(),
                        key.getNullsFirst());
}

Value Translator::materialize(Value relation, ArrayRef<ColumnAttr> columns) {
  ColumnSet needed(llvm::from_range, columns);
  if (auto limit = relation.getDefiningOp<rel::LimitOp>())
    return fillBuffer(translate(limit.getInput(), needed), relation, columns,
                      [&](BufferInitOp init) {
                        init.setLimitAttr(limit.getLimitAttr());
                        init.setOffsetAttr(limit.getOffsetAttr());
                      });
  auto sort = relation.getDefiningOp<rel::SortOp>();
  if (!sort)
    return fillBuffer(translate(relation, needed), relation, columns);

  SmallVector<ColumnAttr> stored(columns);
  for (const rel::SortKeyAttr key : sort.getKeys())
    if (needed.insert(key.getColumn()))
      stored.push_back(key.getColumn());
  const auto order = llvm::map_to_vector(sort.getKeys(), orderOf);
  return fillBuffer(translate(sort.getInput(), needed), relation, stored,
                    [&](BufferInitOp init) {
                      init.setOrderAttr(OrdersAttr::get(context, order));
                      init.setLimitAttr(sort.getLimitAttr());
                      init.setOffsetAttr(sort.getOffsetAttr());
                      init.setPerAttr(sort.getPerAttr());
                    });
}

Value Translator::fillBuffer(Stream stream, Value relation,
                             ArrayRef<ColumnAttr> columns,
                             function_ref<void(BufferInitOp)> configure) {
  const Location loc = relation.getLoc();
  const auto type = BufferContextType::get(
      context, SchemaAttr::get(context, {}, slotsOf(relation, columns)));
  return plan.closeInto<BufferSourceOp>(
      std::move(stream), loc,
      [&](OpBuilder &b, Value worker) {
        auto init = BufferInitOp::create(b, loc, type, worker, OrdersAttr(),
                                         IntegerAttr());
        if (configure)
          configure(init);
        return init;
      },
      [&](OpBuilder &b) { return readColumns(b, loc, columns); });
}

Stream Translator::translateOp(rel::WindowOp op, Needed needed) {
  const Location loc = op.getLoc();
  ColumnSet stored = within(op.getInput(), needed);
  op.collectReadColumns(stored);
  SmallVector<OrderAttr> order;
  for (const ColumnAttr column : op.getPartition())
    order.push_back(OrderAttr::get(context, column, false, false));
  llvm::append_range(order, llvm::map_range(op.getOrder(), orderOf));
  const auto results = llvm::map_to_vector(
      op.getCalls(), [](sql::WindowAttr call) { return call.getResult(); });

  const auto type = BufferContextType::get(
      context, SchemaAttr::get(context, SlotsAttr::get(context, {}),
                               slotsOf(op, stored.getArrayRef()), false,
                               OrdersAttr(), slotsOf(op, results)));
  const Value state = plan.closeInto<BufferSourceOp>(
      translate(op.getInput(), stored), loc,
      [&](OpBuilder &b, Value worker) {
        return WindowInitOp::create(b, loc, type, worker, order,
                                    op.getPartition().size(), op.getCalls());
      },
      [&](OpBuilder &b) { return readColumns(b, loc, stored.getArrayRef()); });
  return readState<BufferSinkOp>(state, loc, estimateRows(op));
}

} // namespace mlir::operate
