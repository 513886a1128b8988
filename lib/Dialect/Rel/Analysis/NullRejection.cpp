#include "plait/Dialect/Rel/Analysis/NullRejection.h"

#include "plait/Catalog/Generic.h"

using namespace mlir;
using namespace mlir::sql;

namespace {

enum class Known : uint8_t { True, False, NotNull };

/// Reasons from what is known of a value back to the columns that it reads.
class NonNullFinder {
public:
  explicit NonNullFinder(ColumnSet &columns, unsigned depth = 0)
      : columns(columns), depth(depth) {}

  void assume(Value value, Known known) {
    if (!visited.insert({value, known}).second)
      return;
    if (const ColumnAttr column = asColumn(value))
      columns.insert(column);
    else if (known == Known::NotNull)
      assumeNotNull(value.getDefiningOp());
    else
      assumeTruth(value.getDefiningOp(), known);
  }

private:
  /// Alternatives are searched afresh, so their nesting must be bounded.
  static constexpr unsigned kMaxDepth = 3;

  void assumeTruth(Operation *op, Known known) {
    const bool holds = known == Known::True;
    if (isa<NotOp>(op))
      assumeAll(op->getOperands(), holds ? Known::False : Known::True);
    else if (holds ? isa<AndOp>(op) : isa<OrOp>(op))
      assumeAll(op->getOperands(), known);
    else if (isa<AndOp, OrOp>(op))
      assumeAny(op->getOperands(), known);
    else if (isa<IsNullOp>(op) && !holds)
      assumeAll(op->getOperands(), Known::NotNull);
    else
      assumeNotNull(op);
  }

  void assumeNotNull(Operation *op) {
    if (auto choice = dyn_cast<CaseOp>(op))
      assumeAny(op->getOperands().drop_front(choice.getConditions().size()),
                Known::NotNull);
    else if (isStrict(op))
      assumeAll(op->getOperands(), Known::NotNull);
  }

  void assumeAll(ValueRange values, Known known) {
    for (const Value value : values)
      assume(value, known);
  }

  void assumeAny(ValueRange alternatives, Known known) {
    if (depth == kMaxDepth)
      return;
    std::optional<ColumnSet> common;
    for (const Value alternative : alternatives) {
      if (givesNoValue(alternative))
        continue;
      ColumnSet found;
      NonNullFinder(found, depth + 1).assume(alternative, known);
      if (common)
        found.remove_if([&](ColumnAttr c) { return !common->contains(c); });
      if (found.empty())
        return;
      common = std::move(found);
    }
    if (common)
      columns.set_union(*common);
  }

  static bool givesNoValue(Value value) {
    const LiteralAttr literal = asLiteral(value);
    return literal ? literal.getNull() : isa<RaiseOp>(value.getDefiningOp());
  }

  static bool isStrict(Operation *op) {
    if (auto compare = dyn_cast<CompareOp>(op))
      return compare.getPredicate() != Predicate::NotDistinct;
    if (auto call = dyn_cast<CallOp>(op)) {
      const plait::Generic *generic = call.getFunction()->generic;
      return !generic || !generic->acceptsNulls;
    }
    return isa<AddOp, SubOp, MulOp, DivOp, ModOp, InOp, NotOp, CastOp, TryOp,
               DecodeOp>(op);
  }

  ColumnSet &columns;
  unsigned depth;
  llvm::SmallDenseSet<std::pair<Value, Known>, 16> visited;
};

} // namespace

void rel::collectRejectedNulls(Value condition, ColumnSet &columns) {
  NonNullFinder(columns).assume(condition, Known::True);
}

void rel::collectPropagatedNulls(Value value, ColumnSet &columns) {
  NonNullFinder(columns).assume(value, Known::NotNull);
}
