#pragma once

#include "plait/Dialect/Sql/IR/Expressions.h"

namespace mlir::rel {

/// Adds columns that cannot be NULL in a row for which `condition` is true.
void collectRejectedNulls(Value condition, sql::ColumnSet &columns);

/// Adds columns that cannot be NULL in a row for which `value` is not.
void collectPropagatedNulls(Value value, sql::ColumnSet &columns);

} // namespace mlir::rel
