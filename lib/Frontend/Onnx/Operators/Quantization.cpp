#include "Operators.h"
#include "Windows.h"

#include "mlir/Dialect/Math/IR/Math.h"

namespace plait::onnx {

namespace ai = mlir::ai;
using mlir::failure;

Scalar saturate(const Scalar &x, Element type) {
  const auto bound = [&](const Scalar &end) {
    return end.orConstant(*x.builder, type).to(x.element);
  };
  const Scalar least = bound(ai::lowest(type));
  return select(x > least, minimum(x, bound(ai::highest(type))), least)
      .to(type);
}

static Scalar toLevel(const Scalar &scaled, const Scalar &zero) {
  return saturate(scaled.apply<mlir::math::RoundEvenOp>() +
                      zero.to(scaled.element),
                  zero.element);
}

/// Input `i`, a scale or a zero point, shaped to broadcast to `x`. It has one
/// element, or one for each place along `axis`. Left out, it is a 0 of `x`.
static Tensor parameter(Node &n, size_t i, const Tensor &x, int64_t axis) {
  if (!n.hasInput(i))
    return n.fill({x.element, {}}, 0);
  Tensor given = n.input(i);
  if (given.count() == 1)
    return n.scalarInput(i);
  const FailureOr<int64_t> along = n.axis(axis, x.rank());
  if (failed(along) || failed(n.expectShapes({{i, {x.dim(*along)}}})))
    return given;
  return n.along(given, *along, x.rank());
}

/// The same for the first input, whose axis may also be divided into blocks.
static FailureOr<Tensor> blockParameter(Node &n, size_t i) {
  const Tensor x = n.input(0);
  const int64_t given = n.getInt("axis", 1);
  if (n.getInt("block_size") == 0 || !n.hasInput(i))
    return parameter(n, i, x, given);
  PLAIT_TRY(size, n.getExtent("block_size"));
  PLAIT_TRY(axis, n.axis(given, x.rank()));
  Shape blocks = x.shape();
  blocks[axis] = llvm::divideCeilSigned(blocks[axis], size);
  if (failed(n.expectShapes({{i, blocks}})))
    return failure();
  return n.generate(x.shape(), [&](Position p) {
    Scalars block(p);
    block[axis] = p[axis] / size;
    return n.at(n.input(i), block);
  });
}

/// An attribute for which 0 means `otherwise`.
static FailureOr<Element> readType(Node &n, StringRef name, Element otherwise) {
  return n.getInt(name) == 0 ? otherwise : n.getElement(name, otherwise);
}

static Outputs quantize(Node &n) {
  // It matters only to 8-bit floats.
  n.ignore("saturate");
  PLAIT_TRY(scale, blockParameter(n, 1));
  PLAIT_TRY(zero, blockParameter(n, 2));
  PLAIT_TRY(type, readType(n, "output_dtype",
                           n.hasInput(2) ? zero.element : Element::UInt8));
  PLAIT_TRY(precision, readType(n, "precision", Element::Float32));
  if (!isFloat(precision) || !(isSigned(type) || isUnsigned(type)) ||
      sizeOf(type) > 2 || (n.hasInput(2) && type != zero.element))
    return n.error() << "cannot quantize to " << nameOf(type) << " by way of "
                     << nameOf(precision);
  return n.map({n.input(0), scale, zero}, [&](ArrayRef<Scalar> e) {
    return toLevel(e[0].to(precision) / e[1].to(precision), e[2].to(type));
  });
}

/// As doubles, whose products are exact and have SIMD kernels.
static Tensor lessZeroPoint(Node &n, const Tensor &x, const Tensor &zero) {
  const Tensor difference = n.map(x, zero, [](Scalar e, Scalar z) {
    return e.to(Element::Float64) - z.to(Element::Float64);
  });
  return n.broadcast(difference, x.shape());
}

static Outputs dequantize(Node &n) {
  PLAIT_TRY(scale, blockParameter(n, 1));
  PLAIT_TRY(zero, blockParameter(n, 2));
  PLAIT_TRY(type, readType(n, "output_dtype", scale.element));
  if (!isFloat(type))
    return n.error() << "cannot dequantize to " << nameOf(type);
  return n.map(lessZeroPoint(n, n.input(0), zero), scale,
               [&](Scalar e, Scalar s) { return e.to(type) * s.to(type); });
}

static Outputs quantizeDynamically(Node &n) {
  const Tensor x = n.input(0);
  const auto extreme = [&](auto combine) {
    return n.reshape(n.reduce(x, firstAxes(x.rank()), 0, combine), {});
  };
  const Tensor least = extreme(ai::minimum);
  const Tensor scale =
      n.map(extreme(ai::maximum), least, [](Scalar a, Scalar b) {
        return select(a == b, 1, (a - b) / 255);
      });
  const Tensor zero = n.map(least, scale, [&](Scalar e, Scalar s) {
    return toLevel(-e / s, n.number(0, Element::UInt8));
  });
  const Tensor y = n.map({x, scale, zero}, [](ArrayRef<Scalar> e) {
    return toLevel(e[0] / e[1], e[2]);
  });
  return Tensors{y, scale, zero};
}

/// A sum that is too large wraps.
static Tensor toIntegers(Node &n, const Tensor &sums) {
  return n.convert(n.convert(sums, Element::Int64), Element::Int32);
}

/// A matrix's parameter may also come in a shape that broadcasts to it.
static Tensor matrixParameter(Node &n, size_t i, const Tensor &x,
                              int64_t axis) {
  return n.hasInput(i) && n.input(i).rank() > 1 ? n.input(i)
                                                : parameter(n, i, x, axis);
}

static Tensor multiplyLevels(Node &n, const Tensor &a, size_t zeroOfA,
                             const Tensor &b, size_t zeroOfB) {
  const Tensor lhs = lessZeroPoint(n, a, matrixParameter(n, zeroOfA, a, -2));
  const Tensor rhs = lessZeroPoint(n, b, matrixParameter(n, zeroOfB, b, -1));
  return toIntegers(n, multiply(n, lhs, rhs));
}

static Outputs convolveLevels(Node &n, size_t zeroOfImages,
                              const Tensor &filter, size_t zeroOfFilter,
                              const Tensor &bias = {}) {
  const Tensor x = n.input(0);
  const Tensor images = lessZeroPoint(n, x, parameter(n, zeroOfImages, x, 1));
  const Outputs sums =
      convolve(n, images,
               lessZeroPoint(n, filter, parameter(n, zeroOfFilter, filter, 0)),
               bias ? n.convert(bias, Element::Float64) : bias);
  return sums.tensors ? toIntegers(n, sums.tensors->front()) : sums;
}

/// From sums of products of levels, at the two scales, to the output's levels.
static Tensor requantize(Node &n, const Tensor &sums, const Tensor &first,
                         const Tensor &second) {
  const Tensor levels = n.map(
      {sums, first, second, matrixParameter(n, 6, sums, -2),
       matrixParameter(n, 7, sums, -2)},
      [](ArrayRef<Scalar> e) {
        return toLevel(e[0].to(e[1].element) * (e[1] * e[2] / e[3]), e[4]);
      });
  return n.broadcast(levels, sums.shape());
}

static Outputs quantizedProduct(Node &n) {
  // ONNX's text has such a result saturate, but its tests have it wrap.
  if (n.input(7).element == Element::Int8)
    return n.error() << "an output of int8 is not implemented";
  const Tensor sums = multiplyLevels(n, n.input(0), 2, n.input(3), 5);
  return requantize(n, sums, matrixParameter(n, 1, sums, -2),
                    matrixParameter(n, 4, sums, -1));
}

static Outputs quantizedConvolution(Node &n) {
  for (const size_t i : {6, 7})
    if (n.input(i).count() != 1)
      return n.error() << "its output must have one scale and one zero point";
  const Outputs sums = convolveLevels(n, 2, n.input(3), 5, n.input(8));
  if (!sums.tensors)
    return failure();
  const Tensor &y = sums.tensors->front();
  return requantize(n, y, n.scalarInput(1), parameter(n, 4, y, 1));
}

Operators quantizationOperators() {
  return {
      {"QuantizeLinear", quantize},
      {"DequantizeLinear", dequantize},
      {"DynamicQuantizeLinear", quantizeDynamically},
      {"MatMulInteger",
       [](Node &n) -> Outputs {
         return multiplyLevels(n, n.input(0), 2, n.input(1), 3);
       }},
      {"ConvInteger",
       [](Node &n) { return convolveLevels(n, 2, n.input(1), 3); }},
      {"QLinearMatMul", quantizedProduct},
      {"QLinearConv", quantizedConvolution},
  };
}

} // namespace plait::onnx
