#pragma once

#include "plait/Dialect/Sql/IR/Sql.h"
#include "plait/Support/Error.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"

/// Helpers for building and taking apart expression regions.
namespace mlir::sql {

using ColumnSet = llvm::SetVector<ColumnAttr>;

/// Fills an empty region with the expressions that `build` makes and returns.
/// Ops that they do not need are erased.
void buildExpressions(Region &region, Location loc,
                      function_ref<SmallVector<Value>(OpBuilder &)> build);

/// The values that an expression region yields.
OperandRange yielded(Region &region);

/// Erases the ops that the yield does not need.
void eraseUnused(Region &region);

Value createConstant(OpBuilder &builder, Location loc,
                     const plait::Value &value);

/// The literal that `value` is, or null.
LiteralAttr asLiteral(Value value);

/// The column that `value` reads as it is, or null.
ColumnAttr asColumn(Value value);

/// Copies `value`, and all that it depends on, to the builder's place. Values
/// in `copies` are not copied again.
Value cloneExpression(OpBuilder &builder, Value value, IRMapping &copies);

/// Adds the columns that `value` depends on.
void collectColumns(Value value, ColumnSet &columns);
void collectColumns(Region &region, ColumnSet &columns);

/// The place in the SQL text that an op came from, if it has one.
plait::SourceLocation placeOf(Location loc);

/// Makes up names that no column of a query has yet.
class ColumnFactory {
public:
  /// Avoids the names used anywhere under `root`.
  explicit ColumnFactory(Operation *root);

  /// A new column, named after `hint`.
  ColumnAttr create(StringRef hint, plait::LogicalType type);

private:
  MLIRContext *context;
  /// For each name in use, the last suffix tried after it.
  llvm::StringMap<unsigned> suffixes;
};

} // namespace mlir::sql
