#include "Interpolation.h"
#include "Operators.h"

#include "mlir/Dialect/Math/IR/Math.h"

namespace plait::onnx {

namespace ai = mlir::ai;
namespace math = mlir::math;
using mlir::failure;
using model::kMostElements;

Scalar Filter::weightAt(const Scalar &offset) const {
  const Scalar d = absolute(offset);
  if (kind != Cubic)
    return maximum(1 - d, 0);
  const double a = cubicCoefficient;
  return select(d >= 2, 0,
                select(d <= 1, ((a + 2) * d - (a + 3)) * d * d + 1,
                       a * (((d - 5) * d + 8) * d - 4)));
}

namespace {

enum class Mapping : uint8_t {
  HalfPixel,
  HalfPixelSymmetric,
  PyTorchHalfPixel,
  AlignCorners,
  Asymmetric,
  TensorFlowHalfPixel,
  Crop,
};

enum class Rounding : uint8_t { HalfDown, HalfUp, Down, Up };

/// What becomes of one axis. Scales and coordinates are `float`s, as in ONNX
/// Runtime: their rounding decides extents and nearest neighbours.
struct Stretch {
  int64_t axis = 0;
  int64_t from = 0;
  int64_t to = 0;
  float scale = 1;
  /// `to`, before it was rounded.
  float length = 0;
  /// The part that a crop takes, in fractions of the axis.
  float start = 0;
  float end = 1;
};

/// Resizes one axis after the other, each by a table of places and weights.
class Resizer {
public:
  explicit Resizer(Node &n) : n(n) {}

  Outputs import() {
    if (failed(readAttributes()) || failed(readStretches()))
      return failure();
    const Tensor x = n.input(0);
    const bool rounds = filter.kind != Filter::Nearest && !isFloat(x.element);
    if (rounds && (x.element == Element::Bool || x.element == Element::String))
      return n.error() << "cannot interpolate " << nameOf(x.element);
    Tensor y = rounds ? n.convert(x, Element::Float64) : x;
    // Axes that shrink come first, so no step is larger than both ends.
    llvm::stable_sort(stretches, [](const Stretch &a, const Stretch &b) {
      return a.scale < b.scale;
    });
    for (const Stretch &s : stretches)
      y = filter.kind == Filter::Nearest
              ? gather(n, y, nearestPlaces(s), s.axis)
              : interpolate(y, s);
    if (mapping == Mapping::Crop)
      y = extrapolate(y);
    if (!rounds)
      return y;
    return n.map(y, [&](Scalar e) {
      return saturate(e.apply<math::RoundEvenOp>(), x.element);
    });
  }

private:
  mlir::LogicalResult readAttributes() {
    PLAIT_TRY(kind, n.getChoice("mode", {"nearest", "linear", "cubic"}));
    PLAIT_TRY(mapped,
              n.getChoice("coordinate_transformation_mode",
                          {"half_pixel", "half_pixel_symmetric",
                           "pytorch_half_pixel", "align_corners", "asymmetric",
                           "tf_half_pixel_for_nn", "tf_crop_and_resize"}));
    PLAIT_TRY(rounded, n.getChoice("nearest_mode",
                                   {"round_prefer_floor", "round_prefer_ceil",
                                    "floor", "ceil"}));
    filter = {static_cast<Filter::Kind>(kind),
              n.getFloat("cubic_coeff_a", -0.75F)};
    mapping = isOld() ? Mapping::Asymmetric : static_cast<Mapping>(mapped);
    rounding = static_cast<Rounding>(rounded);
    antialiases = n.getFlag("antialias");
    excludesOutside = n.getFlag("exclude_outside");
    outside = n.getFloat("extrapolation_value");
    return mlir::success();
  }

  /// Upsample, or the first Resize.
  bool isOld() const { return n.opset < 11 || n.definition.op == "Upsample"; }

  FailureOr<std::vector<double>> numbersOf(size_t i) {
    if (!n.hasInput(i))
      return std::vector<double>();
    PLAIT_TRY(array, n.evaluate(n.input(i)));
    return array.doubles();
  }

  mlir::LogicalResult readStretches() {
    const Tensor x = n.input(0);
    PLAIT_TRY(axes, n.axes(n.getInts("axes", firstAxes(x.rank())), x.rank()));
    PLAIT_TRY(scales, n.hasAttribute("scales") ? n.getFloats("scales")
                                               : numbersOf(isOld() ? 1 : 2));
    PLAIT_TRY(sizes, numbersOf(3));
    if (scales.size() + sizes.size() != axes.size() ||
        (!scales.empty() && !sizes.empty()))
      return n.error() << "it needs either a scale or a size for each axis";
    for (const auto [i, axis] : llvm::enumerate(axes)) {
      const auto from = static_cast<float>(x.dim(axis));
      Stretch s = {axis, x.dim(axis)};
      s.length =
          sizes.empty() ? from * static_cast<float>(scales[i]) : sizes[i];
      s.scale = sizes.empty() ? scales[i] : s.length / std::max(from, 1.0F);
      stretches.push_back(s);
    }
    if (failed(readCrop()) || failed(fixExtents(sizes)))
      return failure();
    llvm::erase_if(stretches, [](const Stretch &s) {
      return s.from == s.to && s.scale == 1 && s.start == 0 && s.end == 1;
    });
    return mlir::success();
  }

  mlir::LogicalResult readCrop() {
    n.input(1);
    if (mapping != Mapping::Crop)
      return mlir::success();
    PLAIT_TRY(ends, numbersOf(1));
    if (ends.size() != 2 * stretches.size())
      return n.error() << "its roi needs a start and an end for each axis";
    for (const auto [i, s] : llvm::enumerate(stretches)) {
      s.start = ends[i];
      s.end = ends[stretches.size() + i];
    }
    return mlir::success();
  }

  mlir::LogicalResult fixExtents(ArrayRef<double> sizes) {
    enum : uint8_t { Free, NotLarger, NotSmaller };
    PLAIT_TRY(policy, n.getChoice("keep_aspect_ratio_policy",
                                  {"stretch", "not_larger", "not_smaller"}));
    const bool keepsRatio = !sizes.empty() && policy != Free;
    if (keepsRatio) {
      const auto [least, most] =
          std::ranges::minmax(stretches, {}, &Stretch::scale);
      for (Stretch &s : stretches) {
        s.scale = policy == NotLarger ? least.scale : most.scale;
        s.length = s.scale * static_cast<float>(s.from);
      }
    }
    for (const auto [i, s] : llvm::enumerate(stretches)) {
      const bool isInRange = s.scale >= 0 && s.length <= kMostElements;
      if (!isInRange || (s.from == 0 && s.length > 0))
        return n.error() << "cannot resize " << s.from << " elements to "
                         << s.length;
      s.to = static_cast<int64_t>(keepsRatio ? std::round(s.length) : s.length);
      // A float cannot hold every extent.
      if (!sizes.empty() && !keepsRatio)
        s.to = static_cast<int64_t>(sizes[i]);
      else if (s.scale == 1)
        s.to = s.from;
    }
    return mlir::success();
  }

  /// Where an element of the result lies along the input's axis.
  Scalar coordinateOf(const Scalar &index, const Stretch &s) {
    const Scalar x = index.to(Element::Float32);
    const double last = static_cast<double>(s.from) - 1;
    const Scalar centred = (x + 0.5) / s.scale - 0.5;
    switch (mapping) {
    case Mapping::HalfPixel:
      return centred;
    case Mapping::HalfPixelSymmetric:
      return centred +
             (last + 1) / 2 * (1 - static_cast<float>(s.to) / s.length);
    case Mapping::PyTorchHalfPixel:
      return s.to > 1 ? centred : x;
    case Mapping::AlignCorners:
      return s.to > 1 ? x * last / (s.length - 1) : x;
    case Mapping::Asymmetric:
      return x / s.scale;
    case Mapping::TensorFlowHalfPixel:
      return (x + 0.5) / s.scale;
    case Mapping::Crop:
      break;
    }
    return s.to > 1
               ? s.start * last + x * (s.end - s.start) * last / (s.length - 1)
               : x + (s.start + s.end) / 2 * last;
  }

  Tensor nearestPlaces(const Stretch &s) {
    const Rounding old = s.scale < 1 ? Rounding::Up : Rounding::Down;
    const Rounding mode = isOld() ? old : rounding;
    return n.generate(s.to, [&](Position p) {
      const Scalar x = coordinateOf(p[0], s);
      const Scalar below = x.apply<math::FloorOp>();
      const bool isHalf =
          mode == Rounding::HalfDown || mode == Rounding::HalfUp;
      const double limit = mode == Rounding::Up ? 0 : isHalf ? 0.5 : 1;
      const Scalar goesUp =
          mode == Rounding::HalfUp ? x - below >= limit : x - below > limit;
      return clampIndex(select(goesUp, below + 1, below).to(Element::Int64),
                        s.from);
    });
  }

  Tensor interpolate(const Tensor &x, const Stretch &s) {
    const double narrowing =
        antialiases && s.to > 0 ? std::min(s.scale, 1.0F) : 1;
    const auto reach = static_cast<int64_t>(
        std::ceil(static_cast<double>(filter.radius()) / narrowing));
    const Tensor places = n.generate({s.to, 2 * reach}, [&](Position p) {
      return coordinateOf(p[0], s).apply<math::FloorOp>().to(Element::Int64) +
             p[1] - (reach - 1);
    });
    const Tensor raw = n.generate(places.shape(), [&](Position p) {
      const Scalar place = n.at(places, p);
      const Scalar weight = filter.weightAt(
          (place.to(x.element) - coordinateOf(p[0], s).to(x.element)) *
          narrowing);
      return excludesOutside ? select(isWithin(place, s.from), weight, 0)
                             : weight;
    });
    const Tensor weights =
        n.map(raw, n.reduce(raw, 1, 0, ai::accumulate), std::divides<>());
    Shape shape = x.shape();
    shape[s.axis] = s.to;
    return n.generate(shape, [&](Position p) {
      const auto add = [&](Scalar i, ArrayRef<Scalar> sum) -> Scalars {
        const Scalars tap = {p[s.axis], i};
        Scalars source(p);
        source[s.axis] = clampIndex(n.at(places, tap), s.from);
        return {accumulateProduct(sum[0], n.at(weights, tap), n.at(x, source))};
      };
      return n.loop(2 * reach, n.number(0, x.element), add)[0];
    });
  }

  Tensor extrapolate(const Tensor &y) {
    if (y.element == Element::String)
      n.error() << "cannot crop strings";
    return n.generate(y.shape(), [&](Position p) {
      Scalar e = n.at(y, p);
      for (const Stretch &s : stretches) {
        const Scalar x = coordinateOf(p[s.axis], s);
        e = select((x >= 0) & (x <= s.from - 1), e,
                   n.number(outside, Element::Float32).to(e.element));
      }
      return e;
    });
  }

  Node &n;
  Filter filter;
  Mapping mapping = Mapping::HalfPixel;
  Rounding rounding = Rounding::HalfDown;
  bool antialiases = false;
  bool excludesOutside = false;
  double outside = 0;
  llvm::SmallVector<Stretch, 4> stretches;
};

} // namespace

Operators resizeOperators() {
  const auto resize = [](Node &n) { return Resizer(n).import(); };
  return {{"Resize", resize}, {"Upsample", resize, 7}};
}

} // namespace plait::onnx
