#include "plait/Dialect/Rel/IR/Rel.h"

using namespace mlir;
using namespace mlir::rel;
using sql::ColumnAttr;

#define GET_OP_CLASSES
#include "plait/Dialect/Rel/IR/RelOps.cpp.inc"

/// Checks that `values`, attributes or SSA values, could fill `columns`.
template <typename Range>
static LogicalResult verifyFills(Operation *op, const Range &values,
                                 ArrayRef<ColumnAttr> columns) {
  if (values.size() != columns.size())
    return op->emitOpError() << "has " << values.size() << " values for "
                             << columns.size() << " columns";
  for (const auto [value, column] : llvm::zip(values, columns))
    if (value.getType() != column.getType())
      return op->emitOpError()
             << "has a value of " << value.getType() << " for " << column;
  return success();
}

OutputOp QueryOp::getOutput() {
  Block *body = getBody();
  return body->empty() ? OutputOp() : dyn_cast<OutputOp>(body->back());
}

LogicalResult OutputOp::verify() {
  if (getNames().size() != getColumns().size())
    return emitOpError() << "has " << getNames().size() << " names for "
                         << getColumns().size() << " columns";
  return success();
}

LogicalResult ValuesOp::verify() {
  for (const sql::LiteralsAttr row : getRows())
    if (failed(verifyFills(*this, row.getValue(), getColumns())))
      return failure();
  return success();
}

LogicalResult MapOp::verifyRegions() {
  return verifyFills(*this, sql::yielded(getExpressions()), getColumns());
}

LogicalResult JoinOp::verifyRegions() {
  const JoinKind kind = getKind();
  const ColumnAttr marker = getMarkerAttr();
  if ((marker != nullptr) !=
      (kind == JoinKind::Mark || kind == JoinKind::Single))
    return emitOpError() << "has a marker exactly if it is mark or single";
  if (marker && marker.getType().getLogical().id != plait::TypeId::Boolean)
    return emitOpError() << "needs a boolean marker";
  if (getThreeValued() &&
      (kind != JoinKind::Mark || sql::yielded(getConditions()).empty()))
    return emitOpError() << "is three_valued only as a mark join with a test";
  if (getLateral() && kind == JoinKind::Full)
    return emitOpError() << "cannot be both full and lateral";
  if (getBuildLeft() && (kind == JoinKind::Single || getThreeValued()))
    return emitOpError() << "must build its right side";
  return success();
}

LogicalResult SortOp::verify() {
  if (getPer() > getKeys().size())
    return emitOpError() << "counts per " << getPer() << " of "
                         << getKeys().size() << " keys";
  return success();
}

template <typename Op>
static LogicalResult verifySources(Op op) {
  if (op.getSources().size() != op->getNumOperands())
    return op.emitOpError() << "needs one list of sources for each input";
  for (const sql::ColumnsAttr sources : op.getSources())
    if (failed(verifyFills(op, sources.getValue(), op.getColumns())))
      return failure();
  return success();
}

LogicalResult UnionOp::verify() { return verifySources(*this); }
LogicalResult RecursiveOp::verify() { return verifySources(*this); }

LogicalResult WorkingOp::verify() {
  for (RecursiveOp owner : (*this)->getBlock()->getOps<RecursiveOp>())
    if (owner.getName() == getName())
      return verifyFills(*this, owner.getColumns(), getColumns());
  return emitOpError() << "belongs to no rel.recursive";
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

LogicalResult WindowOp::verify() {
  for (const sql::WindowAttr call : getCalls())
    if (call.getFrame().getKey() && getOrder().size() != 1)
      return emitOpError() << "needs one sort key for a bound at a value";
  return success();
}

LogicalResult ReferenceOp::verify() {
  return verifyFills(*this, getSources(), getColumns());
}
