#pragma once

#include "plait/Dialect/Sql/IR/Expressions.h"

namespace mlir::rel {

/// The `eq` or `not_distinct` comparison that `value` is, or null.
sql::CompareOp asEquality(Value value);

/// The column that `condition` compares with literals, or null.
sql::ColumnAttr testedColumn(Value condition);

/// The part of `range` whose values pass `compare`, if that bounds its left
/// operand by a literal and some value passes.
std::optional<plait::IntegerRange> passingRange(sql::CompareOp compare,
                                                plait::IntegerRange range);

/// How many values a range holds.
double widthOf(plait::IntegerRange range);

} // namespace mlir::rel
