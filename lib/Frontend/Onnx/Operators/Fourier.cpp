#include "Operators.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <numbers>

namespace plait::onnx {

namespace math = mlir::math;
using mlir::failure;
using model::countOf;
using model::kMostElements;

// A complex number is a pair along the last axis, and a real one stands alone.

/// The least factor of `count`, but 4 for two factors of 2.
static int64_t radixOf(int64_t count) {
  if (count % 4 == 0)
    return 4;
  for (int64_t factor = 2; factor * factor <= count; ++factor)
    if (count % factor == 0)
      return factor;
  return count;
}

/// Stockham's transform of `[outer, length, inner, 2]` along the length, with a
/// pass for each factor. Between passes, element `k * rest + j` is frequency
/// `k` of the elements `j`, `j + rest` and so on.
static Tensor transform(Node &n, Tensor x, bool isInverse) {
  const int64_t length = x.dim(1);
  const Tensor roots = n.generate({length, 2}, [&](Position p) {
    const Scalar angle =
        p[0].to(x.element) * (isInverse ? 2 : -2) * std::numbers::pi / length;
    return select(p[1] == 0, angle.apply<math::CosOp>(),
                  angle.apply<math::SinOp>());
  });
  for (int64_t done = 1; done < length;) {
    const int64_t radix = radixOf(length / done);
    const int64_t rest = length / done / radix;
    x = n.generate(x.shape(), [&](Position p) {
      const Scalar k = p[1] / rest;
      const auto add = [&](Scalar t, ArrayRef<Scalar> sum) -> Scalars {
        const Scalar from = (k % done * radix + t) * rest + p[1] % rest;
        const Scalar root = t * k * rest % length;
        const Scalar across = n.at(x, {p[0], from, p[2], 1 - p[3]});
        return {sum[0] +
                n.at(x, {p[0], from, p[2], p[3]}) * n.at(roots, {root, 0}) +
                select(p[3] == 0, -across, across) * n.at(roots, {root, 1})};
      };
      return n.loop(radix, n.number(0, x.element), add)[0];
    });
    done *= radix;
  }
  return x;
}

/// Pads or cuts `axis` to `length` first. A one-sided transform leaves out, and
/// the inverse restores, the frequencies that mirror the others.
static Outputs fourier(Node &n, const Tensor &given, int64_t axis,
                       int64_t length, bool isInverse, bool isOneSided) {
  Shape shape = given.shape();
  const int64_t parts = shape.back();
  if (axis + 1 == given.rank() || (parts != 1 && parts != 2))
    return n.error() << "its last axis must hold a real or a complex number";
  if (length < 1 || length > kMostElements)
    return n.error() << "cannot transform " << length << " elements";
  const int64_t outer = countOf(ArrayRef(shape).take_front(axis));
  const int64_t inner =
      countOf(ArrayRef(shape).drop_front(axis + 1).drop_back());
  const Tensor x = n.reshape(given, {outer, shape[axis], inner, parts});
  const Tensor padded = n.generate({outer, length, inner, 2}, [&](Position p) {
    const Scalar isMirrored = (p[1] > length / 2) & isInverse;
    const Scalar e =
        atOr(n, x, {p[0], select(isMirrored, length - p[1], p[1]), p[2], p[3]});
    return select(isMirrored & (p[3] == 1), -e, e).to(Element::Float64);
  });
  const Tensor spectrum = transform(n, padded, isInverse);
  shape[axis] = isOneSided && !isInverse ? length / 2 + 1 : length;
  shape.back() = isInverse ? 1 : 2;
  const Tensor y =
      n.generate({outer, shape[axis], inner, shape.back()}, [&](Position p) {
        return (n.at(spectrum, p) / (isInverse ? length : 1)).to(x.element);
      });
  return n.reshape(y, shape);
}

static Outputs discreteFourier(Node &n) {
  const Tensor x = n.input(0);
  const bool isInverse = n.getFlag("inverse");
  const bool isOneSided = n.getFlag("onesided");
  // ONNX's tests of it expect the rounding errors of one library.
  if (isInverse && !isOneSided)
    return n.error() << "a two-sided inverse is not implemented";
  PLAIT_TRY(given,
            n.constantInteger(2, n.getInt("axis", n.opset < 20 ? 1 : -2)));
  PLAIT_TRY(axis, n.axis(given, x.rank()));
  PLAIT_TRY(length, n.constantInteger(1, isInverse ? 2 * x.dim(axis) - 2
                                                   : x.dim(axis)));
  return fourier(n, x, axis, length, isInverse, isOneSided);
}

static Outputs shortTimeFourier(Node &n) {
  if (failed(n.expectRank(0, 3)))
    return failure();
  const Tensor x = n.input(0);
  const Tensor window = n.input(2);
  PLAIT_TRY(step, n.constantInteger(1));
  PLAIT_TRY(length, n.constantInteger(3, window ? window.count() : x.dim(1)));
  if (step < 1 || length < 1 || length > x.dim(1))
    return n.error() << "cannot take frames of " << length << " every " << step
                     << " of " << x.dim(1) << " elements";
  if (failed(n.expectShapes({{2, {length}}})))
    return failure();
  const Shape shape = {x.dim(0), (x.dim(1) - length) / step + 1, length,
                       x.dim(2)};
  const Tensor frames = n.generate(shape, [&](Position p) {
    const Scalar e = n.at(x, {p[0], p[1] * step + p[2], p[3]});
    return window ? e * n.at(window, p[2]) : e;
  });
  return fourier(n, frames, 2, length, /*isInverse=*/false,
                 n.getFlag("onesided", true));
}

Operators fourierOperators() {
  return {{"DFT", discreteFourier}, {"STFT", shortTimeFourier}};
}

} // namespace plait::onnx
