#include "PlanEditor.h"

#include "plait/Dialect/Rel/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::rel;
using sql::ColumnAttr;

static void collectOperators(Operation *op, SmallPtrSetImpl<Operation *> &seen,
                             SmallVectorImpl<Operation *> &order) {
  for (const Value input : op->getOperands())
    if (!isa<ReferenceOp>(op) || seen.insert(input.getDefiningOp()).second)
      collectOperators(input.getDefiningOp(), seen, order);
  order.push_back(op);
}

SmallVector<Operation *> rel::operatorsOf(Value relation) {
  SmallPtrSet<Operation *, 8> seen;
  SmallVector<Operation *> order;
  collectOperators(relation.getDefiningOp(), seen, order);
  return order;
}

PlanEditor::PlanEditor(QueryOp query)
    : builder(query.getOutput()), pool(query.getContext()),
      terminator(query.getOutput()) {}

PlanEditor::~PlanEditor() {
  const SmallVector<Operation *> live = operators();
  const auto rows = builder.getStringAttr(kRowsAttrName);
  for (Operation *op : live) {
    op->moveBefore(terminator);
    // What is added after estimation has the rows of its input.
    if (op->getNumOperands() > 0 && !op->getDiscardableAttr(rows))
      if (const Attribute estimate =
              op->getOperand(0).getDefiningOp()->getDiscardableAttr(rows))
        op->setDiscardableAttr(rows, estimate);
  }
  Block *body = terminator->getBlock();
  while (&body->front() != live.front()) {
    body->front().dropAllUses();
    body->front().erase();
  }
}

void PlanEditor::rewriteInputs(Operation *op,
                               function_ref<Value(Value)> rewrite) {
  for (OpOperand &input : op->getOpOperands()) {
    const Value before = input.get();
    Value after = rewrittenShared.lookup(before);
    if (!after)
      after = rewrite(before);
    if (isa<ReferenceOp>(op))
      rewrittenShared[before] = after;
    input.set(after);
  }
}

void PlanEditor::replace(Operation *op, function_ref<Value()> rewrite) {
  const auto uses = llvm::to_vector(llvm::make_pointer_range(op->getUses()));
  const Value replacement = rewrite();
  for (OpOperand *use : uses)
    use->set(replacement);
}

ColumnAttr PlanEditor::newColumn(StringRef hint, plait::LogicalType type) {
  if (!factory)
    factory.emplace(terminator->getParentOp());
  return factory->create(hint, type);
}

ColumnAttr PlanEditor::newColumn(ColumnAttr like) {
  return newColumn(like.getName(), like.getType().getLogical());
}

SmallVector<ColumnAttr> PlanEditor::newColumns(ArrayRef<ColumnAttr> like) {
  return llvm::map_to_vector(like, [&](ColumnAttr c) { return newColumn(c); });
}

sql::ColumnsAttr PlanEditor::list(ArrayRef<ColumnAttr> columns,
                                  ArrayRef<ColumnAttr> more) {
  SmallVector<ColumnAttr> all(columns);
  llvm::append_range(all, more);
  return builder.getAttr<sql::ColumnsAttr>(all);
}

Value PlanEditor::filter(Value input, ArrayRef<Value> conditions) {
  if (conditions.empty())
    return input;
  auto op = FilterOp::create(builder, input.getLoc(), input.getType(), input);
  ExpressionPool::put(op.getConditions(), conditions);
  return op;
}

Value PlanEditor::map(Value input, ArrayRef<Definition> definitions) {
  if (definitions.empty())
    return input;
  SmallVector<ColumnAttr> columns;
  SmallVector<Value> expressions;
  for (const Definition &definition : definitions) {
    columns.push_back(definition.column);
    expressions.push_back(definition.value);
  }
  auto op = MapOp::create(builder, input.getLoc(), input.getType(), input,
                          list(columns));
  ExpressionPool::put(op.getExpressions(), expressions);
  return op;
}

JoinOp PlanEditor::join(JoinKind kind, Value left, Value right,
                        ArrayRef<Value> conditions) {
  auto op = JoinOp::create(builder, right.getLoc(), kind, left, right);
  ExpressionPool::put(op.getConditions(), conditions);
  return op;
}

AggregateOp PlanEditor::aggregate(Value input, ArrayRef<ColumnAttr> keys,
                                  ArrayRef<AggregationAttr> aggregations) {
  const sql::ColumnSet distinctKeys(llvm::from_range, keys);
  return AggregateOp::create(builder, input.getLoc(), input.getType(), input,
                             list(distinctKeys.getArrayRef()),
                             builder.getAttr<AggregationsAttr>(aggregations));
}

Value PlanEditor::values(Location loc, ArrayRef<ColumnAttr> columns,
                         ArrayRef<sql::LiteralsAttr> rows) {
  return ValuesOp::create(builder, loc, builder.getType<RelationType>(),
                          list(columns), builder.getAttr<RowsAttr>(rows));
}

SharedRelation PlanEditor::share(Value relation) {
  SharedRelation shared;
  shared.original = relation.getDefiningOp<ReferenceOp>();
  if (shared.original) {
    for (const auto [column, source] :
         llvm::zip(shared.original.getColumns(), shared.original.getSources()))
      shared.sources[column] = source;
    return shared;
  }

  // The reference takes over the names, so that nothing above has to change.
  const sql::ColumnSet columns = columnsOf(relation);
  const SmallVector<ColumnAttr> sources = newColumns(columns.getArrayRef());
  for (const auto [column, source] : llvm::zip(columns, sources))
    shared.sources[column] = source;
  for (Operation *op : operatorsOf(relation))
    renameColumns(op, shared.sources);
  shared.original =
      ReferenceOp::create(builder, relation.getLoc(), relation.getType(),
                          relation, list(columns.getArrayRef()), list(sources));
  return shared;
}

ReferenceOp PlanEditor::reread(SharedRelation &shared,
                               ArrayRef<ColumnAttr> columns) {
  const Value input = shared.original.getInput();
  const auto sources = llvm::map_to_vector(columns, [&](ColumnAttr column) {
    return shared.sources.lookup_or(column, column);
  });
  return ReferenceOp::create(builder, input.getLoc(), input.getType(), input,
                             list(newColumns(columns)), list(sources));
}

void PlanEditor::prependConditions(JoinOp join, ArrayRef<Value> conditions) {
  SmallVector<Value> all(conditions);
  all.append(pool.take(join.getConditions()));
  ExpressionPool::put(join.getConditions(), all);
}

SmallVector<Definition> PlanEditor::takeDefinitions(MapOp map) {
  SmallVector<Definition> definitions;
  for (const auto [column, value] :
       llvm::zip(map.getColumns(), pool.take(map.getExpressions())))
    definitions.push_back({column, value});
  return definitions;
}

Definition PlanEditor::zeroIfNull(Location loc, ColumnAttr column,
                                  ColumnAttr count) {
  return {column,
          pool.coalesce(pool.read(loc, count), pool.constant(loc, int64_t{0}))};
}
