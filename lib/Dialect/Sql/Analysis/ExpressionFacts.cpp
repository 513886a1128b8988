#include "plait/Dialect/Sql/Analysis/ExpressionFacts.h"

#include "plait/Dialect/Sql/IR/Expressions.h"

namespace mlir::sql {

Facts ExpressionFacts::of(Value value) {
  if (const ColumnAttr column = asColumn(value))
    return columns.lookup_or(column, Facts::of(column.getType().getLogical()));
  if (const auto found = known.find(value); found != known.end())
    return found->second;

  auto op = value.getDefiningOp<ScalarOpInterface>();
  SmallVector<Facts, 2> operands;
  for (const Value operand : op->getOperands())
    operands.push_back(of(operand));
  Facts facts = op.inferFacts(operands);
  if (!isa<TryOp>(op))
    for (const Facts &operand : operands)
      facts.mayRaise |= operand.mayRaise;
  return known[value] = facts;
}

} // namespace mlir::sql
