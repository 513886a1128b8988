#include "plait/Dialect/Rel/Analysis/Comparisons.h"

using namespace mlir;
using namespace mlir::sql;
using plait::IntegerRange;

CompareOp rel::asEquality(Value value) {
  auto compare = value.getDefiningOp<CompareOp>();
  return compare && (compare.getPredicate() == Predicate::Eq ||
                     compare.getPredicate() == Predicate::NotDistinct)
             ? compare
             : CompareOp();
}

ColumnAttr rel::testedColumn(Value condition) {
  if (auto in = condition.getDefiningOp<InOp>())
    return asColumn(in.getInput());
  auto compare = condition.getDefiningOp<CompareOp>();
  return compare && asLiteral(compare.getRhs()) ? asColumn(compare.getLhs())
                                                : ColumnAttr();
}

std::optional<IntegerRange> rel::passingRange(CompareOp compare,
                                              IntegerRange range) {
  const Predicate is = compare.getPredicate();
  const LiteralAttr literal = asLiteral(compare.getRhs());
  if (!literal || literal.getNull() || is == Predicate::Ne ||
      !logicalType(literal.getType()).isIntegerBacked())
    return std::nullopt;
  const auto bound = literal.getDatum().as<plait::Int128>();
  if (is != Predicate::Gt && is != Predicate::Ge)
    range.max = std::min(range.max, is == Predicate::Lt ? bound - 1 : bound);
  if (is != Predicate::Lt && is != Predicate::Le)
    range.min = std::max(range.min, is == Predicate::Gt ? bound + 1 : bound);
  return range.min <= range.max ? std::optional(range) : std::nullopt;
}

double rel::widthOf(IntegerRange range) {
  return static_cast<double>(static_cast<plait::UInt128>(range.max) -
                             static_cast<plait::UInt128>(range.min)) +
         1;
}
