#pragma once

#include "plait/Dialect/Rel/IR/Rel.h"
#include "plait/Dialect/Sql/Analysis/ExpressionFacts.h"

namespace mlir::rel {

/// Says which expressions can be moved freely. It judges each column by what
/// holds where it is defined, since a move may leave behind the filter that
/// makes an expression safe.
class ErrorAnalysis {
public:
  /// `operators` come inputs first.
  explicit ErrorAnalysis(ArrayRef<Operation *> operators);

  /// The answer is remembered, so `value` must outlive the analysis.
  bool mayRaise(Value value) { return expressions.of(value).mayRaise; }
  /// Whether any expression of an operator may raise.
  bool mayRaise(Operation &op) const;

private:
  sql::ColumnFacts definitions;
  sql::ExpressionFacts expressions{definitions};
};

} // namespace mlir::rel
