#include "plait/Dialect/Rel/IR/Rel.h"

// Which columns each operator gives and reads, and the check that they fit.

using namespace mlir;
using namespace mlir::rel;
using sql::ColumnAttr;
using sql::ColumnSet;

static void collectInput(Value relation, ColumnSet &columns) {
  relation.getDefiningOp<OperatorInterface>().collectResultColumns(columns);
}

ColumnSet rel::columnsOf(Value relation) {
  ColumnSet columns;
  collectInput(relation, columns);
  return columns;
}

void ScanOp::collectReadColumns(ColumnSet &) {}
void ScanOp::collectResultColumns(ColumnSet &columns) {
  for (const FieldAttr field : getFields())
    columns.insert(field.getColumn());
}

void ValuesOp::collectReadColumns(ColumnSet &) {}
void ValuesOp::collectResultColumns(ColumnSet &columns) {
  columns.insert_range(getColumns());
}

void FilterOp::collectReadColumns(ColumnSet &columns) {
  sql::collectColumns(getConditions(), columns);
}
void FilterOp::collectResultColumns(ColumnSet &columns) {
  collectInput(getInput(), columns);
}

void MapOp::collectReadColumns(ColumnSet &columns) {
  sql::collectColumns(getExpressions(), columns);
}
void MapOp::collectResultColumns(ColumnSet &columns) {
  collectInput(getInput(), columns);
  columns.insert_range(getColumns());
}

void JoinOp::collectReadColumns(ColumnSet &columns) {
  sql::collectColumns(getConditions(), columns);
}
void JoinOp::collectResultColumns(ColumnSet &columns) {
  collectInput(getLeft(), columns);
  if (keepsRightColumns())
    collectInput(getRight(), columns);
  if (getMarker())
    columns.insert(getMarkerAttr());
}

void AggregateOp::collectReadColumns(ColumnSet &columns) {
  columns.insert_range(getKeys());
  for (const AggregationAttr aggregation : getAggregations())
    columns.insert_range(aggregation.getArguments());
}
void AggregateOp::collectResultColumns(ColumnSet &columns) {
  columns.insert_range(getKeys());
  for (const AggregationAttr aggregation : getAggregations())
    columns.insert(aggregation.getResult());
}

void SortOp::collectReadColumns(ColumnSet &columns) {
  for (const SortKeyAttr key : getKeys())
    columns.insert(key.getColumn());
}
void SortOp::collectResultColumns(ColumnSet &columns) {
  collectInput(getInput(), columns);
}

void LimitOp::collectReadColumns(ColumnSet &) {}
void LimitOp::collectResultColumns(ColumnSet &columns) {
  collectInput(getInput(), columns);
}

void UnionOp::collectReadColumns(ColumnSet &columns) {
  for (const sql::ColumnsAttr sources : getSources())
    columns.insert_range(sources.getValue());
}
void UnionOp::collectResultColumns(ColumnSet &columns) {
  columns.insert_range(getColumns());
}

void ReferenceOp::collectReadColumns(ColumnSet &columns) {
  columns.insert_range(getSources());
}
void ReferenceOp::collectResultColumns(ColumnSet &columns) {
  columns.insert_range(getColumns());
}

void ExpandOp::collectReadColumns(ColumnSet &columns) {
  columns.insert(getCount());
}
void ExpandOp::collectResultColumns(ColumnSet &columns) {
  collectInput(getInput(), columns);
  columns.insert(getIndex());
}

void DrawOp::collectReadColumns(ColumnSet &) {}
void DrawOp::collectResultColumns(ColumnSet &columns) {
  collectInput(getInput(), columns);
  columns.insert(getColumn());
}

void WindowOp::collectReadColumns(ColumnSet &columns) {
  columns.insert_range(getPartition());
  for (const SortKeyAttr key : getOrder())
    columns.insert(key.getColumn());
  for (const sql::WindowAttr call : getCalls())
    columns.insert_range(call.getReadColumns());
}
void WindowOp::collectResultColumns(ColumnSet &columns) {
  collectInput(getInput(), columns);
  for (const sql::WindowAttr call : getCalls())
    columns.insert(call.getResult());
}

void RecursiveOp::collectReadColumns(ColumnSet &columns) {
  for (const sql::ColumnsAttr sources : getSources())
    columns.insert_range(sources.getValue());
}
void RecursiveOp::collectResultColumns(ColumnSet &columns) {
  columns.insert_range(getColumns());
}

void WorkingOp::collectReadColumns(ColumnSet &) {}
void WorkingOp::collectResultColumns(ColumnSet &columns) {
  columns.insert_range(getColumns());
}

namespace {

/// Walks a query's operators in order, inputs first.
class ColumnVerifier {
public:
  LogicalResult verify(Operation &op) {
    ColumnSet given;
    for (const Value input : op.getOperands())
      collectInput(input, given);
    ColumnSet &needed = outerColumns[&op];
    needed = findOuterColumns(op, given);

    if (auto output = dyn_cast<OutputOp>(op))
      return needed.empty() ? success() : reportMissing(needed.front());
    if (!op.hasOneUse() &&
        !llvm::all_of(op.getUsers(), llvm::IsaPred<ReferenceOp>))
      return op.emitOpError() << "has several users that are not references";
    for (const ColumnAttr column : columnsOf(op.getResult(0)))
      if (!given.contains(column) && !readers.contains({column, &op}) &&
          !defined.insert(column.getName()).second)
        return op.emitOpError() << "defines " << column << " again";
    return success();
  }

private:
  /// The columns that `op` and its inputs read, and only a lateral join above
  /// can provide.
  ColumnSet findOuterColumns(Operation &op, const ColumnSet &given) {
    ColumnSet needed;
    if (auto output = dyn_cast<OutputOp>(op))
      needed.insert_range(output.getColumns());
    else
      cast<OperatorInterface>(op).collectReadColumns(needed);
    needed.set_subtract(given);
    for (const ColumnAttr column : needed)
      readers.insert({column, &op});

    auto join = dyn_cast<JoinOp>(op);
    for (const OpOperand &input : op.getOpOperands()) {
      ColumnSet below = outerColumns.lookup(input.get().getDefiningOp());
      if (join && join.getLateral() && input == join.getRightMutable())
        below.set_subtract(columnsOf(join.getLeft()));
      needed.set_union(below);
    }
    return needed;
  }

  LogicalResult reportMissing(ColumnAttr column) {
    const auto *reader = llvm::find_if(
        readers, [&](const auto &entry) { return entry.first == column; });
    return reader->second->emitOpError()
           << "reads " << column << ", which nothing provides";
  }

  DenseMap<Operation *, ColumnSet> outerColumns;
  /// Each read of a column that the reader's inputs lack.
  llvm::SetVector<std::pair<ColumnAttr, Operation *>> readers;
  DenseSet<StringAttr> defined;
};

} // namespace

LogicalResult QueryOp::verifyRegions() {
  if (!getOutput())
    return emitOpError() << "must end in rel.output";
  ColumnVerifier verifier;
  for (Operation &op : *getBody()) {
    if (!isa<OperatorInterface, OutputOp>(op))
      return op.emitOpError() << "is not a relational operator";
    if (failed(verifier.verify(op)))
      return failure();
  }
  return success();
}
