#include "Operations.h"

namespace plait::frontend {

using sql::Predicate;

static Scalar apply(ScalarBuilder &b, char symbol, LogicalType type, Scalar lhs,
                    Scalar rhs) {
  const sql::ValueType result = b.irType(type);
  switch (symbol) {
  case '+':
    return b.make<sql::AddOp>(result, lhs, rhs);
  case '-':
    return b.make<sql::SubOp>(result, lhs, rhs);
  case '*':
    return b.make<sql::MulOp>(result, lhs, rhs);
  case '/':
    return b.make<sql::DivOp>(result, lhs, rhs);
  default:
    return b.make<sql::ModOp>(result, lhs, rhs);
  }
}

/// The result has the digits for any operands, as far as 38 go.
static Scalar decimalArithmetic(ScalarBuilder &b, char symbol, Scalar lhs,
                                Scalar rhs) {
  const LogicalType left = typeOf(lhs);
  const LogicalType right = typeOf(rhs);
  if (symbol == '*') {
    const int scale = left.scale + right.scale;
    if (scale > LogicalType::kMaxDecimalDigits)
      return b.fail("the product of " + left.str() + " and " + right.str() +
                    " has more than 38 digits after the point; round a factor, "
                    "or cast it to DOUBLE");
    return apply(b, symbol,
                 decimalWith(wholeDigits(left) + wholeDigits(right), scale),
                 lhs, rhs);
  }
  const int scale = std::max(left.scale, right.scale);
  const int carry = symbol == '%' ? 0 : 1;
  const int digits = std::max(wholeDigits(left), wholeDigits(right)) + carry;
  lhs = castTo(b, lhs, decimalWith(wholeDigits(left), scale));
  rhs = castTo(b, rhs, decimalWith(wholeDigits(right), scale));
  return apply(b, symbol, decimalWith(digits, scale), lhs, rhs);
}

static Scalar divideMixedSigns(ScalarBuilder &b, Scalar lhs, Scalar rhs,
                               LogicalType type) {
  const auto magnitude = [&](Scalar value) {
    return castTo(b, absExact(b, castTo(b, value, type)), TypeId::UBigInt);
  };
  const Scalar quotient = castTo(
      b, apply(b, '/', TypeId::UBigInt, magnitude(lhs), magnitude(rhs)), type);
  const Scalar negative = compare(
      b, Predicate::Lt, typeOf(lhs).isUnsigned() ? rhs : lhs, b.constant(0));
  return b.choose(negative, negateNumber(b, quotient), quotient);
}

Scalar arithmetic(ScalarBuilder &b, char symbol, Scalar lhs, Scalar rhs) {
  LogicalType type = findOperandType(b, lhs, rhs, "arithmetic");
  // A UBIGINT and a signed integer meet as decimals, but divide as integers.
  if (type.id == TypeId::Decimal && symbol == '/' && typeOf(lhs).isIntegral() &&
      typeOf(rhs).isIntegral())
    return divideMixedSigns(b, lhs, rhs, type);
  if (type.id == TypeId::Decimal && symbol != '/') {
    lhs = asDecimal(b, lhs);
    return decimalArithmetic(b, symbol, lhs, asDecimal(b, rhs));
  }
  if (type.id == TypeId::Decimal)
    type = TypeId::Double;
  else if (type.id == TypeId::Null)
    type = TypeId::Integer;
  lhs = castTo(b, lhs, type);
  return apply(b, symbol, type, lhs, castTo(b, rhs, type));
}

Scalar negateNumber(ScalarBuilder &b, Scalar number) {
  if (typeOf(number).isUnsigned())
    number = castTo(b, number, *commonType(typeOf(number), TypeId::TinyInt));
  const LogicalType type = typeOf(number);
  // 0 - 0 is not -0.
  if (type.isFloat())
    return apply(b, '*', type, number, b.constant({type, Datum::of(-1.0)}));
  return apply(b, '-', type, b.zero(type), number);
}

static Scalar compareToZero(ScalarBuilder &b, Predicate predicate,
                            Scalar number) {
  return compare(b, predicate, number, b.constant(0));
}

Scalar absExact(ScalarBuilder &b, Scalar number) {
  if (typeOf(number).isUnsigned())
    return number;
  const Scalar negative = compareToZero(b, Predicate::Lt, number);
  return b.choose(negative, negateNumber(b, number), number);
}

Scalar signExact(ScalarBuilder &b, Scalar number) {
  return b.choose({compareToZero(b, Predicate::Gt, number),
                   compareToZero(b, Predicate::Lt, number),
                   compareToZero(b, Predicate::Eq, number)},
                  {b.constant(1), b.constant(-1), b.constant(0)},
                  b.null(TypeId::Integer));
}

Scalar roundExact(ScalarBuilder &b, Scalar number, Rounding mode, int digits) {
  const int whole = wholeDigits(typeOf(number));
  const int scale = typeOf(number).scale;
  if (digits >= scale) {
    const bool pads =
        digits > scale && whole + digits <= LogicalType::kMaxDecimalDigits;
    return pads ? castTo(b, number, decimalWith(whole, digits)) : number;
  }
  const LogicalType result = decimalWith(whole + 1, std::max(digits, 0));
  if (mode == Rounding::Nearest && digits >= 0)
    return castTo(b, number, result);
  if (-digits > whole)
    return b.choose(b.isNull(number), b.null(result), b.zero(result));

  const LogicalType type = decimalWith(whole, scale);
  number = castTo(b, number, type);
  const int dropped = scale - digits;
  const Int128 unit = powerOfTen(dropped);
  const auto units = [&](Int128 count) {
    return b.constant({type, Datum::of(count)});
  };
  const Scalar rest = dropped == type.precision
                          ? number
                          : apply(b, '%', type, number, units(unit));
  const Scalar kept = castTo(b, apply(b, '-', type, number, rest), result);
  if (mode == Rounding::ToZero)
    return kept;

  // Half a step is a constant even where a whole one would overflow.
  const auto constant = [&](Int128 value) {
    return b.constant({result, Datum::of(value)});
  };
  const Scalar step =
      digits == 0 ? constant(1)
                  : apply(b, '*', result, constant(powerOfTen(-digits) / 2),
                          constant(2));
  const Scalar above = apply(b, '+', result, kept, step);
  const Scalar below = apply(b, '-', result, kept, step);
  if (mode == Rounding::Up)
    return b.choose(compareToZero(b, Predicate::Gt, rest), above, kept);
  if (mode == Rounding::Down)
    return b.choose(compareToZero(b, Predicate::Lt, rest), below, kept);
  return b.choose({compare(b, Predicate::Ge, rest, units(unit / 2)),
                   compare(b, Predicate::Le, rest, units(-unit / 2))},
                  {above, below}, kept);
}

} // namespace plait::frontend
