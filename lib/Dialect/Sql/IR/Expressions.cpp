#include "plait/Dialect/Sql/IR/Expressions.h"

#include "mlir/IR/AttrTypeSubElements.h"

namespace mlir::sql {

void buildExpressions(Region &region, Location loc,
                      function_ref<SmallVector<Value>(OpBuilder &)> build) {
  OpBuilder builder = OpBuilder::atBlockBegin(&region.emplaceBlock());
  const SmallVector<Value> values = build(builder);
  YieldOp::create(builder, loc, values);
  eraseUnused(region);
}

OperandRange yielded(Region &region) {
  return region.front().back().getOperands();
}

void eraseUnused(Region &region) {
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(region.front())))
    if (op.use_empty() && !isa<YieldOp>(op))
      op.erase();
}

Value createConstant(OpBuilder &builder, Location loc,
                     const plait::Value &value) {
  const auto literal = LiteralAttr::get(builder.getContext(), value);
  return ConstantOp::create(builder, loc, literal.getType(), literal);
}

LiteralAttr asLiteral(Value value) {
  auto constant = value.getDefiningOp<ConstantOp>();
  return constant ? constant.getValue() : LiteralAttr();
}

ColumnAttr asColumn(Value value) {
  auto read = value.getDefiningOp<ColumnOp>();
  return read ? read.getColumn() : ColumnAttr();
}

Value cloneExpression(OpBuilder &builder, Value value, IRMapping &copies) {
  if (const Value copy = copies.lookupOrNull(value))
    return copy;
  Operation *op = value.getDefiningOp();
  for (const Value operand : op->getOperands())
    cloneExpression(builder, operand, copies);
  return builder.clone(*op, copies)->getResult(0);
}

void collectColumns(Value value, ColumnSet &columns) {
  llvm::SmallSetVector<Value, 16> reached;
  reached.insert(value);
  for (size_t next = 0; next < reached.size(); ++next) {
    if (const ColumnAttr column = asColumn(reached[next]))
      columns.insert(column);
    else
      reached.insert_range(reached[next].getDefiningOp()->getOperands());
  }
}

void collectColumns(Region &region, ColumnSet &columns) {
  for (ColumnOp read : region.getOps<ColumnOp>())
    columns.insert(read.getColumn());
}

plait::SourceLocation placeOf(Location loc) {
  if (const auto position = loc->findInstanceOf<FileLineColLoc>())
    return {position.getLine(), position.getColumn()};
  return {};
}

ColumnFactory::ColumnFactory(Operation *root) : context(root->getContext()) {
  AttrTypeWalker walker;
  walker.addWalk([&](ColumnAttr column) {
    suffixes.try_emplace(column.getName());
    return WalkResult::skip();
  });
  walker.addWalk([](LiteralsAttr) { return WalkResult::skip(); });
  root->walk([&](Operation *op) {
    // Expressions only read columns that an op of another dialect defines.
    if (!isa_and_present<SqlDialect>(op->getDialect()))
      walker.walk<WalkOrder::PreOrder>(op->getAttrDictionary());
  });
}

ColumnAttr ColumnFactory::create(StringRef hint, plait::LogicalType type) {
  const StringRef base = hint.empty() ? "column" : hint;
  std::string name = base.str();
  while (!suffixes.try_emplace(name).second)
    name = (base + "_" + Twine(++suffixes[base])).str();
  return ColumnAttr::get(context, StringAttr::get(context, name),
                         ValueType::get(context, type));
}

} // namespace mlir::sql
