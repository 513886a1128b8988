#include "plait/Dialect/Sql/Analysis/ScanFilters.h"

#include "plait/Catalog/Function.h"
#include "plait/Dialect/Sql/IR/Expressions.h"

namespace mlir::sql {
namespace {

using Test = decltype(ColumnFilter::test);

/// `value` as a literal of exactly the column's type, unless it is NULL.
std::optional<plait::Value> literalFor(Type column, Value value) {
  // Whether a parameter matches must not depend on its current value.
  auto parameter = value.getDefiningOp<ParameterOp>();
  if (parameter && parameter.getType() == column)
    return parameter.getValue().getValue();
  const LiteralAttr literal = asLiteral(value);
  if (!literal || literal.getNull())
    return std::nullopt;
  // A decimal may differ from the column in precision.
  const plait::LogicalType type = logicalType(column);
  const auto digits = literal.getDatum().as<plait::Int128>();
  if (literal.getType() != column && !type.range().contains({digits, digits}))
    return std::nullopt;
  return plait::Value(type, literal.getDatum());
}

std::optional<Test> matchComparison(CompareOp op, bool negated) {
  const Predicate predicate = op.getPredicate();
  const std::optional<plait::Value> value =
      literalFor(op.getLhs().getType(), op.getRhs());
  if (!value || predicate == Predicate::NotDistinct)
    return std::nullopt;
  if (predicate == Predicate::Eq || predicate == Predicate::Ne)
    return plait::SetFilter{{*value}, negated != (predicate == Predicate::Ne)};

  const bool below = predicate == Predicate::Lt || predicate == Predicate::Le;
  const bool strict = predicate == Predicate::Lt || predicate == Predicate::Gt;
  plait::RangeFilter range;
  (below != negated ? range.upper : range.lower) = {*value, strict == negated};
  return range;
}

std::optional<Test> matchCall(CallOp op, bool negated) {
  plait::KernelFilter filter{.function = op.getFunction(), .negated = negated};
  if (filter.function->generic || filter.function->mayRaise ||
      filter.function->mayGiveNull ||
      !filter.function->parameters.front().isString())
    return std::nullopt;
  for (const Value input : op.getInputs().drop_front()) {
    const std::optional<plait::Value> value =
        literalFor(input.getType(), input);
    if (!value)
      return std::nullopt;
    filter.arguments.push_back(*value);
  }
  return filter;
}

/// The test that `op` makes of its first operand.
std::optional<Test> matchTest(Operation *op, bool negated) {
  if (auto compare = dyn_cast<CompareOp>(op))
    return matchComparison(compare, negated);
  if (auto call = dyn_cast<CallOp>(op))
    return matchCall(call, negated);
  if (isa<IsNullOp>(op))
    return negated ? Test(plait::RangeFilter()) : Test(plait::NullFilter());
  auto in = dyn_cast<InOp>(op);
  if (!in)
    return std::nullopt;
  plait::SetFilter set{.negated = negated};
  for (const LiteralAttr value : in.getValues())
    set.values.push_back(value.getValue());
  return set;
}

} // namespace

std::optional<ColumnFilter> matchScanFilter(Value condition) {
  auto negation = condition.getDefiningOp<NotOp>();
  const bool negated = negation != nullptr;
  const Value tested = negated ? negation.getInput() : condition;
  if (const ColumnAttr column = asColumn(tested))
    return ColumnFilter{column, plait::SetFilter{{plait::Value(!negated)}}};

  Operation *op = tested.getDefiningOp();
  const ColumnAttr column =
      op->getNumOperands() > 0 ? asColumn(op->getOperand(0)) : ColumnAttr();
  if (!column)
    return std::nullopt;
  if (std::optional<Test> test = matchTest(op, negated))
    return ColumnFilter{column, std::move(*test)};
  return std::nullopt;
}

} // namespace mlir::sql
