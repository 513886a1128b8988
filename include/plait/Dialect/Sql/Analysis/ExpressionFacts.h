#pragma once

#include "plait/Dialect/Sql/IR/Sql.h"

namespace mlir::sql {

using ColumnFacts = DenseMap<ColumnAttr, Facts>;

/// Finds the facts of the values of an expression region. `mayRaise` covers all
/// that a value depends on.
class ExpressionFacts {
public:
  /// Of a column missing from `columns`, only the type is known.
  explicit ExpressionFacts(const ColumnFacts &columns) : columns(columns) {}

  Facts of(Value value);

private:
  const ColumnFacts &columns;
  DenseMap<Value, Facts> known;
};

} // namespace mlir::sql
