#include "plait/Catalog/Cast.h"
#include "plait/Catalog/Generic.h"
#include "plait/Dialect/Sql/IR/Sql.h"

using namespace mlir;
using namespace mlir::sql;
using plait::Int128;
using plait::IntegerRange;
using plait::LogicalType;

/// The facts of an op that is NULL exactly if an operand is.
static Facts strict(ValueType type, ArrayRef<Facts> operands,
                    bool mayRaise = false) {
  Facts facts = Facts::of(
      type.getLogical(),
      llvm::any_of(operands, [](const Facts &f) { return f.nullable; }));
  facts.mayRaise = mayRaise;
  return facts;
}

/// Narrows `facts` to the mathematically `exact` results, of which those that
/// the type cannot hold are errors.
static Facts bounded(Facts facts, std::optional<IntegerRange> exact) {
  if (exact && facts.range.contains(*exact))
    facts.range = *exact;
  else
    facts.mayRaise = true;
  return facts;
}

/// The results of an operation whose extremes lie at its operands' extremes.
/// `apply` returns whether it overflowed.
static std::optional<IntegerRange> corners(IntegerRange a, IntegerRange b,
                                           bool (*apply)(Int128, Int128,
                                                         Int128 *)) {
  std::optional<IntegerRange> results;
  for (const Int128 x : {a.min, a.max}) {
    for (const Int128 y : {b.min, b.max}) {
      Int128 z = 0;
      if (apply(x, y, &z))
        return std::nullopt;
      results = results.value_or(IntegerRange{z, z}).join({z, z});
    }
  }
  return results;
}

static Facts arithmetic(ValueType type, ArrayRef<Facts> operands,
                        bool (*apply)(Int128, Int128, Int128 *)) {
  if (type.getLogical().isFloat())
    return strict(type, operands, /*mayRaise=*/true);
  return bounded(strict(type, operands),
                 corners(operands[0].range, operands[1].range, apply));
}

static bool multiply(Int128 a, Int128 b, Int128 *result) {
  return __builtin_mul_overflow(a, b, result);
}

static bool holdsZero(IntegerRange range) { return range.contains({0, 0}); }

/// The facts of a value that is one of several.
static Facts oneOf(ArrayRef<Facts> choices) {
  Facts facts = choices.front();
  for (const Facts &choice : choices)
    facts = facts.join(choice);
  facts.mayRaise = false;
  return facts;
}

static Facts oneNotNullOf(ArrayRef<Facts> choices) {
  Facts facts = oneOf(choices);
  facts.nullable =
      llvm::all_of(choices, [](const Facts &f) { return f.nullable; });
  return facts;
}

Facts ConstantOp::inferFacts(ArrayRef<Facts>) {
  Facts facts{.nullable = getValue().getNull()};
  if (getType().getLogical().isIntegerBacked()) {
    const auto value = getValue().getDatum().as<Int128>();
    facts.range = {value, value};
  }
  return facts;
}

Facts ParameterOp::inferFacts(ArrayRef<Facts>) { return strict(getType(), {}); }

Facts AddOp::inferFacts(ArrayRef<Facts> operands) {
  return arithmetic(getType(), operands, [](Int128 a, Int128 b, Int128 *r) {
    return __builtin_add_overflow(a, b, r);
  });
}

Facts SubOp::inferFacts(ArrayRef<Facts> operands) {
  return arithmetic(getType(), operands, [](Int128 a, Int128 b, Int128 *r) {
    return __builtin_sub_overflow(a, b, r);
  });
}

Facts MulOp::inferFacts(ArrayRef<Facts> operands) {
  return arithmetic(getType(), operands, multiply);
}

Facts DivOp::inferFacts(ArrayRef<Facts> operands) {
  if (holdsZero(operands[1].range))
    return strict(getType(), operands, /*mayRaise=*/true);
  return arithmetic(getType(), operands, [](Int128 a, Int128 b, Int128 *r) {
    *r = a / b;
    return false;
  });
}

Facts ModOp::inferFacts(ArrayRef<Facts> operands) {
  const IntegerRange dividend = operands[0].range;
  const IntegerRange divisor = operands[1].range;
  if (getType().getLogical().isFloat() || holdsZero(divisor))
    return strict(getType(), operands, /*mayRaise=*/true);
  const Int128 largest = std::max(divisor.max, -divisor.min) - 1;
  return bounded(strict(getType(), operands),
                 IntegerRange{std::clamp<Int128>(dividend.min, -largest, 0),
                              std::clamp<Int128>(dividend.max, 0, largest)});
}

Facts CompareOp::inferFacts(ArrayRef<Facts> operands) {
  if (getPredicate() == Predicate::NotDistinct)
    return strict(getType(), {});
  return strict(getType(), operands);
}

Facts InOp::inferFacts(ArrayRef<Facts> operands) {
  return strict(getType(), operands);
}

Facts IsNullOp::inferFacts(ArrayRef<Facts>) { return strict(getType(), {}); }

Facts NotOp::inferFacts(ArrayRef<Facts> operands) {
  return strict(getType(), operands);
}

Facts AndOp::inferFacts(ArrayRef<Facts> operands) {
  return strict(getType(), operands);
}

Facts OrOp::inferFacts(ArrayRef<Facts> operands) {
  return strict(getType(), operands);
}

Facts CaseOp::inferFacts(ArrayRef<Facts> operands) {
  return oneOf(operands.drop_front(getConditions().size()));
}

Facts CoalesceOp::inferFacts(ArrayRef<Facts> operands) {
  return oneNotNullOf(operands);
}

Facts LeastOp::inferFacts(ArrayRef<Facts> operands) {
  return oneNotNullOf(operands);
}

Facts GreatestOp::inferFacts(ArrayRef<Facts> operands) {
  return oneNotNullOf(operands);
}

Facts CastOp::inferFacts(ArrayRef<Facts> operands) {
  const LogicalType from = getInput().getType().getLogical();
  const LogicalType to = getType().getLogical();
  if (!from.isExactNumeric() || !to.isExactNumeric())
    return strict(getType(), operands, plait::castMayFail(from, to));

  const IntegerRange input = operands[0].range;
  const Int128 factor = plait::powerOfTen(std::abs(to.scale - from.scale));
  // Rounding moves a value at most one step away from zero.
  const std::optional<IntegerRange> results =
      to.scale >= from.scale
          ? corners(input, {factor, factor}, multiply)
          : IntegerRange{input.min / factor - (input.min < 0 ? 1 : 0),
                         input.max / factor + (input.max > 0 ? 1 : 0)};
  return bounded(strict(getType(), operands), results);
}

Facts CallOp::inferFacts(ArrayRef<Facts> operands) {
  const plait::Function &function = *getFunction();
  if (function.generic && function.generic->acceptsNulls)
    operands = {};
  Facts facts = strict(getType(), operands, function.mayRaise);
  facts.nullable |= function.mayGiveNull;
  facts.range = function.range.value_or(facts.range);
  return facts;
}

Facts RaiseOp::inferFacts(ArrayRef<Facts>) {
  return {.nullable = false, .mayRaise = true};
}

Facts TryOp::inferFacts(ArrayRef<Facts> operands) {
  return {.nullable = operands[0].nullable || operands[0].mayRaise,
          .range = operands[0].range};
}

Facts DecodeOp::inferFacts(ArrayRef<Facts> operands) {
  return strict(getType(), operands);
}
