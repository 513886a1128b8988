#include "Operators.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace plait::onnx {

namespace ai = mlir::ai;
namespace arith = mlir::arith;
namespace math = mlir::math;

static Outputs modulo(Node &n) {
  const bool hasSignOfDividend = n.getFlag("fmod");
  return n.map(n.input(0), n.input(1), [&](Scalar x, Scalar y) {
    Scalar divisor = y;
    if (!isFloat(y.element)) {
      n.require(y != 0, "division by zero");
      // The processor traps on the least integer over -1.
      divisor = isSigned(y.element) ? select((y == 0) | (y == -1), 1, y)
                                    : maximum(y, 1);
    }
    const Scalar rest = x % divisor;
    if (hasSignOfDividend)
      return rest;
    return select((rest != 0) & ((rest < 0) ^ (y < 0)), rest + y, rest);
  });
}

static Outputs mean(Node &n) {
  const Outputs sum = binary(std::plus<>())(n);
  return n.map(sum.tensors->front(),
               [&](Scalar x) { return x / n.inputs().size(); });
}

static Outputs isInfinite(Node &n) {
  const bool negative = n.getFlag("detect_negative", true);
  const bool positive = n.getFlag("detect_positive", true);
  return n.map(n.input(0), [&](Scalar x) {
    return ((x == ai::lowest(x.element)) & negative) |
           ((x == ai::highest(x.element)) & positive);
  });
}

static Outputs shift(Node &n) {
  PLAIT_TRY(isRight, n.getChoice("direction", {"LEFT", "RIGHT"}));
  return n.map(n.input(0), n.input(1), [&](Scalar x, Scalar places) {
    const Scalar shifted = isRight ? x.apply<arith::ShRUIOp>(places)
                                   : x.apply<arith::ShLIOp>(places);
    return select(places < 8 * sizeOf(x.element), shifted, 0);
  });
}

static Outputs bitCast(Node &n) {
  const Element from = n.input(0).element;
  PLAIT_TRY(to, n.getElement("to", from));
  if (sizeOf(to) != sizeOf(from))
    return n.error() << nameOf(from) << " and " << nameOf(to)
                     << " differ in width";
  const mlir::Type stored = ai::storageType(n.b.getContext(), to);
  return n.map(n.input(0), [&](Scalar x) {
    return n.fromStored(
        n.b.createOrFold<arith::BitcastOp>(stored, n.toStored(x)), to);
  });
}

Operators arithmeticOperators() {
  return {
      {"Mod", modulo},
      {"Mean", mean, 6},
      {"Sign",
       unary([](Scalar x) { return select(x > 0, 1, select(x < 0, -1, x)); })},
      {"Round", unary<math::RoundEvenOp>()},
      {"IsInf", isInfinite},
      {"LessOrEqual", binary([](Scalar x, Scalar y) { return x <= y; })},
      {"GreaterOrEqual", binary([](Scalar x, Scalar y) { return x >= y; })},
      {"Sin", unary<math::SinOp>()},
      {"Cos", unary<math::CosOp>()},
      {"Tan", unary<math::TanOp>()},
      {"Asin", unary<math::AsinOp>()},
      {"Acos", unary<math::AcosOp>()},
      {"Atan", unary<math::AtanOp>()},
      {"Sinh", unary<math::SinhOp>()},
      {"Cosh", unary<math::CoshOp>()},
      {"Asinh", unary<math::AsinhOp>()},
      {"Acosh", unary<math::AcoshOp>()},
      {"Atanh", unary<math::AtanhOp>()},
      {"BitwiseAnd", binary(std::bit_and<>())},
      {"BitwiseOr", binary(std::bit_or<>())},
      {"BitwiseXor", binary(std::bit_xor<>())},
      {"BitwiseNot", unary(std::bit_not<>())},
      {"BitShift", shift},
      {"BitCast", bitCast},
  };
}

} // namespace plait::onnx
