#include "Translator.h"
#include "plait/Catalog/Batch.h"
#include "plait/Conversion/Passes.h"
#include "plait/Dialect/Rel/Transforms/Passes.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::operate {

#define GEN_PASS_DEF_CONVERTRELTOOPERATE
#include "plait/Conversion/Passes.h.inc"

using sql::ColumnAttr;
using sql::ColumnSet;

SmallVector<Value> cloneExpressions(OpBuilder &builder, ValueRange values) {
  IRMapping copies;
  SmallVector<Value> clones;
  for (const Value value : values)
    clones.push_back(sql::cloneExpression(builder, value, copies));
  return clones;
}

Translator::Translator(rel::QueryOp query, ModuleOp module)
    : query(query), context(query.getContext()), plan(module, query.getLoc()),
      names(query) {}

void Translator::translateQuery() {
  rel::OutputOp output = query.getOutput();
  const Value relation = output.getInput();
  const ArrayRef<ColumnAttr> needed = output.getColumns();
  const SlotsAttr columns = slotsOf(relation, needed);
  if (isa<rel::SortOp, rel::LimitOp>(relation.getDefiningOp())) {
    plan.finish(materialize(relation, needed), columns);
    return;
  }

  Stream stream = translate(relation, {llvm::from_range, needed});
  if (stream.size() > 1 || stream.front().hasLoop()) {
    plan.finish(fillBuffer(std::move(stream), relation, needed), columns);
    return;
  }
  const Value batch = stream.front().batch();
  plan.finish(plan.close(std::move(stream.front()), batch), columns);
}

Stream Translator::translate(Value relation, Needed needed) {
  const ColumnSet own = within(relation, needed);
  Stream stream =
      llvm::TypeSwitch<Operation *, Stream>(relation.getDefiningOp())
          .Case<rel::ScanOp, rel::ValuesOp, rel::FilterOp, rel::MapOp,
                rel::UnionOp, rel::ReferenceOp, rel::AggregateOp, rel::JoinOp,
                rel::ExpandOp, rel::DrawOp, rel::WindowOp, rel::RecursiveOp,
                rel::WorkingOp>([&](auto op) { return translateOp(op, own); })
          .Case<rel::SortOp, rel::LimitOp>([&](Operation *op) {
            return readState<BufferSinkOp>(
                materialize(relation, own.getArrayRef()), op->getLoc(),
                estimateRows(relation));
          });
  if (const auto counter = relation.getDefiningOp()->getAttrOfType<IntegerAttr>(
          kCounterAttrName))
    for (OpenPipeline &pipeline : stream)
      pipeline.append<CountRowsOp>(relation.getLoc(), counter);
  // A scan's rows count only once they are past the filters that it will test.
  if (stream.size() == 1 && !relation.getDefiningOp<rel::ScanOp>())
    stream.front().expectRows(estimateRows(relation));
  return stream;
}

Stream Translator::translateInput(rel::OperatorInterface op, Needed needed) {
  ColumnSet below = needed;
  op.collectReadColumns(below);
  return translate(op->getOperand(0), below);
}

Stream Translator::translateOp(rel::ScanOp op, Needed needed) {
  SmallVector<Attribute> fields;
  for (const rel::FieldAttr field : op.getFields())
    if (needed.contains(field.getColumn()))
      fields.push_back(FieldAttr::get(
          context,
          SlotAttr::get(context, field.getColumn(), field.getFacts(), {}, {}),
          field.getIndex()));

  // An estimate of few survivors may be wrong, so it is trusted only so far.
  const bool filtered = isa<rel::FilterOp>(*op->user_begin());
  const double rows = static_cast<double>(op.getRows()) / (filtered ? 16 : 1);
  Stream stream;
  stream.emplace_back(op.getLoc(), rows, [&](OpenPipeline &pipeline) {
    OpBuilder &b = pipeline.builder();
    return ScanInitOp::create(
        b, op.getLoc(), b.getType<ScanContextType>(), ValueRange(),
        b.getI64IntegerAttr(plait::kBatchSize), b.getArrayAttr(fields),
        op.getTableAttr(), FieldsAttr(), DenseI32ArrayAttr(),
        DenseI32ArrayAttr());
  });
  return stream;
}

Stream Translator::translateOp(rel::ValuesOp op, Needed) {
  Stream stream;
  stream.emplace_back(op.getLoc(), op.getRows().size(), [&](OpenPipeline &p) {
    return ValuesInitOp::create(
        p.builder(), op.getLoc(), ScanContextType::get(context),
        slotsOf(op, op.getColumns()), RowsAttr::get(context, op.getRows()));
  });
  return stream;
}

Stream Translator::translateOp(rel::FilterOp op, Needed needed) {
  Stream stream = translateInput(op, needed);
  for (OpenPipeline &pipeline : stream)
    pipeline.filter(op.getLoc(), [&](OpBuilder &b) {
      return cloneExpressions(b, sql::yielded(op.getConditions()));
    });
  return stream;
}

Stream Translator::translateOp(rel::MapOp op, Needed needed) {
  Stream stream = translateInput(op, needed);
  for (OpenPipeline &pipeline : stream)
    pipeline.map(op.getLoc(), op.getColumns(), [&](OpBuilder &b) {
      return cloneExpressions(b, sql::yielded(op.getExpressions()));
    });
  return stream;
}

Stream Translator::translateOp(rel::ExpandOp op, Needed needed) {
  Stream stream = translateInput(op, needed);
  for (OpenPipeline &pipeline : stream)
    pipeline.append<ExpandOp>(op.getLoc(), op.getCount(), op.getIndex());
  return stream;
}

Stream Translator::translateOp(rel::DrawOp op, Needed needed) {
  Stream stream = translate(op.getInput(), needed);
  for (OpenPipeline &pipeline : stream)
    pipeline.append<DrawOp>(op.getLoc(), op.getColumn());
  return stream;
}

Stream Translator::rename(Stream stream, Location loc,
                          ArrayRef<ColumnAttr> sources,
                          ArrayRef<ColumnAttr> columns, Needed needed) {
  SmallVector<ColumnAttr> from;
  SmallVector<ColumnAttr> to;
  for (const auto [source, column] : llvm::zip(sources, columns)) {
    if (needed.contains(column)) {
      from.push_back(source);
      to.push_back(column);
    }
  }
  for (OpenPipeline &pipeline : stream)
    pipeline.map(loc, to,
                 [&](OpBuilder &b) { return readColumns(b, loc, from); });
  return stream;
}

Stream Translator::translateOp(rel::UnionOp op, Needed needed) {
  Stream stream;
  for (const auto [input, sources] :
       llvm::zip(op.getInputs(), op.getSources())) {
    Stream branch = translate(input, ColumnSet(llvm::from_range, sources));
    llvm::move(rename(std::move(branch), op.getLoc(), sources.getValue(),
                      op.getColumns(), needed),
               std::back_inserter(stream));
  }
  return stream;
}

Stream Translator::translateOp(rel::ReferenceOp op, Needed needed) {
  const Value input = op.getInput();
  ColumnSet sources;
  for (Operation *user : input.getUsers())
    cast<rel::ReferenceOp>(user).collectReadColumns(sources);
  if (!input.hasOneUse() && !shared.contains(input)) {
    const Value buffer = materialize(input, sources.getArrayRef());
    shared[input] = buffer;
  }
  return rename(input.hasOneUse()
                    ? translate(input, sources)
                    : readState<BufferSinkOp>(shared[input], op.getLoc(),
                                              estimateRows(input)),
                op.getLoc(), op.getSources(), op.getColumns(), needed);
}

ColumnSet Translator::within(Value relation, Needed columns) {
  const sql::ColumnFacts &present = facts.of(relation).columns;
  return {llvm::from_range, llvm::make_filter_range(columns, [&](ColumnAttr c) {
            return present.contains(c);
          })};
}

SlotAttr Translator::slotOf(Value relation, ColumnAttr column) {
  return SlotAttr::get(column, facts.of(relation).columns.at(column));
}

SlotsAttr Translator::slotsOf(Value relation, ArrayRef<ColumnAttr> columns) {
  return SlotsAttr::get(context,
                        llvm::map_to_vector(columns, [&](ColumnAttr c) {
                          return slotOf(relation, c);
                        }));
}

double Translator::estimateRows(Value relation) {
  if (const auto rows = relation.getDefiningOp()->getAttrOfType<IntegerAttr>(
          rel::kRowsAttrName))
    return static_cast<double>(rows.getInt());
  return facts.of(relation).maxRows;
}

namespace {

/// Reports what the optimiser should have removed.
LogicalResult checkTranslatable(rel::QueryOp query) {
  for (rel::JoinOp join : query.getOps<rel::JoinOp>())
    if (join.getLateral())
      return join.emitOpError() << "is lateral, and must first be unnested";
  for (rel::AggregateOp op : query.getOps<rel::AggregateOp>())
    for (const rel::AggregationAttr aggregation : op.getAggregations())
      if (aggregation.getDistinct())
        return op.emitOpError() << "has a distinct aggregate, which must first "
                                   "be expanded";
  return success();
}

struct ConvertRelToOperate final
    : impl::ConvertRelToOperateBase<ConvertRelToOperate> {
  void runOnOperation() override {
    auto queries = getOperation().getOps<rel::QueryOp>();
    if (!llvm::hasSingleElement(queries)) {
      getOperation().emitOpError() << "must hold exactly one rel.query";
      return signalPassFailure();
    }
    rel::QueryOp query = *queries.begin();
    if (failed(checkTranslatable(query)))
      return signalPassFailure();
    Translator(query, getOperation()).translateQuery();
    query.erase();
  }
};

} // namespace
} // namespace mlir::operate
