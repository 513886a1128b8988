#pragma once

#include "plait/Dialect/AI/IR/AI.h"

#include "mlir/IR/ImplicitLocOpBuilder.h"

#include <functional>
#include <variant>

namespace mlir::ai {

/// One element, within the body of a loop. Its operators write `arith` ops that
/// suit its type, so `select(x < 0, x * alpha, x)` serves every kind of number.
///
/// A C++ number converts to a *literal*, which takes the type of the other
/// operand. Operands are otherwise of one type, and not all are literals.
class Scalar {
public:
  /// A `Bool` is an `i1` here.
  Scalar(ImplicitLocOpBuilder &builder, Value value, Element element)
      : builder(&builder), value(value), element(element) {}
  template <std::integral T>
  Scalar(T number) : literal(static_cast<int64_t>(number)) {}
  Scalar(double number) : element(Element::Float32), literal(number) {}

  /// This, or if it is a literal a constant of the given type.
  Scalar orConstant(ImplicitLocOpBuilder &b, Element type) const;
  /// A constant of this one's type.
  Scalar like(const Scalar &number) const {
    return number.orConstant(*builder, element);
  }
  /// Converts between numbers and booleans. A float goes toward zero.
  Scalar to(Element type) const;

  /// An op whose result has this one's type: `x.apply<math::ExpOp>()`.
  template <typename Op, typename... Others>
  Scalar apply(const Others &...others) const {
    return {*builder, builder->createOrFold<Op>(value, like(others).value...),
            element};
  }

  ImplicitLocOpBuilder *builder = nullptr;
  /// Null for a literal.
  Value value;
  Element element = Element::Int64;

private:
  std::variant<int64_t, double> literal;
};

using Scalars = SmallVector<Scalar, 4>;

/// Integers wrap. Their `/` and `%` go toward zero, and must not overflow or
/// divide by 0.
Scalar operator+(const Scalar &x, const Scalar &y);
Scalar operator-(const Scalar &x, const Scalar &y);
Scalar operator*(const Scalar &x, const Scalar &y);
Scalar operator/(const Scalar &x, const Scalar &y);
Scalar operator%(const Scalar &x, const Scalar &y);
Scalar operator-(const Scalar &x);

/// Of booleans or integers.
Scalar operator&(const Scalar &x, const Scalar &y);
Scalar operator|(const Scalar &x, const Scalar &y);
Scalar operator^(const Scalar &x, const Scalar &y);
Scalar operator~(const Scalar &x);

/// Only `!=` holds for a NaN. Strings have only `==` and `!=`.
Scalar operator==(const Scalar &x, const Scalar &y);
Scalar operator!=(const Scalar &x, const Scalar &y);
Scalar operator<(const Scalar &x, const Scalar &y);
Scalar operator<=(const Scalar &x, const Scalar &y);
inline Scalar operator>(const Scalar &x, const Scalar &y) { return y < x; }
inline Scalar operator>=(const Scalar &x, const Scalar &y) { return y <= x; }

inline Scalar isNaN(const Scalar &x) { return std::not_equal_to<>()(x, x); }

Scalar select(const Scalar &condition, const Scalar &x, const Scalar &y);
/// NaN if either is.
Scalar minimum(const Scalar &x, const Scalar &y);
Scalar maximum(const Scalar &x, const Scalar &y);

/// Steps of a reduction, which alone may be reordered and fused.
Scalar accumulate(const Scalar &sum, const Scalar &x);
Scalar accumulateProduct(const Scalar &sum, const Scalar &x, const Scalar &y);

/// Literals for the ends of a type's range, which for floats are infinite.
Scalar lowest(Element element);
Scalar highest(Element element);

} // namespace mlir::ai
