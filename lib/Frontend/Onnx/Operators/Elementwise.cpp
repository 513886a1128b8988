#include "Operators.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <cfloat>
#include <numbers>

namespace plait::onnx {

namespace math = mlir::math;

Scalar sigmoid(const Scalar &x) { return 1 / (1 + (-x).apply<math::ExpOp>()); }

Scalar absolute(const Scalar &x) {
  return isFloat(x.element) ? x.apply<math::AbsFOp>() : select(x < 0, -x, x);
}

static Outputs divide(Node &n) {
  return n.map(n.input(0), n.input(1), [&](Scalar x, Scalar y) {
    if (isFloat(x.element))
      return x / y;
    n.require(y != 0, "division by zero");
    if (!isSigned(x.element))
      return x / maximum(y, 1);
    // The processor traps on the least integer over -1.
    return select(y == -1, -x, x / select((y == 0) | (y == -1), 1, y));
  });
}

/// By squaring, since a double cannot hold every 64-bit result.
static Scalar integerPower(Node &n, const Scalar &x, const Scalar &exponent) {
  const Scalar bits = absolute(exponent).to(Element::UInt64);
  const Scalar power =
      n.loop(8 * sizeOf(exponent.element), {x.like(1), x, bits},
             [](Scalar, ArrayRef<Scalar> s) -> Scalars {
               return {select((s[2] & 1) != 0, s[0] * s[1], s[0]), s[1] * s[1],
                       s[2] / 2};
             })[0];
  return select((exponent < 0) & (x != 1) & (x != -1), 0, power);
}

static Outputs power(Node &n) {
  const std::optional<Array> known = mlir::ai::constantOf(n.input(1).value);
  const auto exponentIs = [&](double value) {
    return known && !isUnsigned(n.input(1).element) &&
           known->doubles() == std::vector{value};
  };
  return n.map(n.input(0), n.input(1), [&](Scalar x, Scalar y) {
    if (exponentIs(2))
      return x * x;
    if (exponentIs(3))
      return x * x * x;
    if (!isFloat(x.element) && !isFloat(y.element))
      return integerPower(n, x, y);
    const Element type = x.element == y.element ? x.element : Element::Float64;
    return x.to(type).apply<math::PowFOp>(y.to(type)).to(x.element);
  });
}

static Outputs gelu(Node &n) {
  using std::numbers::inv_sqrtpi;
  using std::numbers::sqrt2;
  PLAIT_TRY(approximates, n.getChoice("approximate", {"none", "tanh"}));
  return n.map(n.input(0), [&](Scalar x) {
    if (approximates == 0)
      return 0.5 * x * (1 + (x / sqrt2).apply<math::ErfOp>());
    const Scalar inner = sqrt2 * inv_sqrtpi * (x + 0.044715 * x * x * x);
    return 0.5 * x * (1 + inner.apply<math::TanhOp>());
  });
}

static Outputs clip(Node &n) {
  Tensor x = n.input(0);
  const auto bound = [&](StringRef name, size_t i, auto limit, double sign) {
    // A bound that is left out is the end of the finite numbers.
    const double end =
        sign * (x.element == Element::Float32 ? FLT_MAX : DBL_MAX);
    if (n.hasInput(i))
      x = n.map(x, n.scalarInput(i), limit);
    else if (isFloat(x.element))
      x = n.map(x, [&](Scalar e) {
        return limit(e, n.hasAttribute(name) ? n.getFloat(name) : end);
      });
  };
  bound("min", 1, mlir::ai::maximum, -1);
  bound("max", 2, mlir::ai::minimum, 1);
  return x;
}

static Outputs cast(Node &n) {
  // These two matter only to 8-bit floats.
  n.ignore("saturate");
  n.ignore("round_mode");
  PLAIT_TRY(element, n.getElement("to", n.input(1).element));
  return n.convert(n.input(0), element);
}

static Outputs dropout(Node &n) {
  n.ignore("seed");
  n.ignore("ratio");
  n.input(1);
  PLAIT_TRY(training, n.constantIntegers(2));
  if (llvm::any_of(training, [](int64_t flag) { return flag != 0; })) {
    if (!n.hasInput(1))
      return n.error() << "training is not implemented";
    PLAIT_TRY(ratio, n.evaluate(n.input(1)));
    if (ratio.doubles() != std::vector{0.0})
      return n.error() << "training is not implemented";
  }
  const Tensor x = n.input(0);
  return Tensors{
      x, n.fill({n.opset < 10 ? x.element : Element::Bool, x.shape()}, 1)};
}

static Outputs where(Node &n) {
  return n.map(n.inputs(),
               [](ArrayRef<Scalar> e) { return select(e[0], e[1], e[2]); });
}

Operators elementwiseOperators() {
  return {
      {"Add", binary(std::plus<>()), 7},
      {"Sub", binary(std::minus<>()), 7},
      {"Mul", binary(std::multiplies<>()), 7},
      {"Div", divide, 7},
      {"Pow", power, 7},
      {"Sum", binary(std::plus<>())},
      {"Min", binary(mlir::ai::minimum)},
      {"Max", binary(mlir::ai::maximum)},
      {"Neg", unary(std::negate<>())},
      {"Abs", unary(absolute)},
      {"Reciprocal", unary([](Scalar x) { return 1 / x; })},
      {"Sqrt", unary<math::SqrtOp>()},
      {"Exp", unary<math::ExpOp>()},
      {"Log", unary<math::LogOp>()},
      {"Tanh", unary<math::TanhOp>()},
      {"Floor", unary<math::FloorOp>()},
      {"Ceil", unary<math::CeilOp>()},
      {"Erf", unary([](Scalar x) {
         const Element type = isFloat(x.element) ? x.element : Element::Float64;
         return x.to(type).apply<math::ErfOp>().to(x.element);
       })},
      {"Relu", unary([](Scalar x) { return maximum(x, 0); })},
      {"Sigmoid", unary(sigmoid)},
      {"Gelu", gelu},
      {"Clip", clip},
      {"Equal", binary(std::equal_to<>()), 7},
      {"Less", binary([](Scalar x, Scalar y) { return x < y; }), 7},
      {"Greater", binary([](Scalar x, Scalar y) { return x > y; }), 7},
      {"And", binary(std::bit_and<>()), 7},
      {"Or", binary(std::bit_or<>()), 7},
      {"Xor", binary(std::bit_xor<>()), 7},
      {"Not", unary(std::bit_not<>())},
      {"IsNaN", unary(isNaN)},
      {"Where", where},
      {"Cast", cast, 6},
      {"CastLike", cast},
      {"Dropout", dropout, 7},
      {"Identity", [](Node &n) -> Outputs { return n.input(0); }},
  };
}

} // namespace plait::onnx
