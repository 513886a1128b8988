#include "Operators.h"
#include "Windows.h"

namespace plait::onnx {

namespace ai = mlir::ai;
using mlir::failure;
using model::countOf;
using model::spell;

Tensor addToChannels(Node &n, const Tensor &images, const Tensor &bias) {
  return bias ? n.map(images, n.along(bias, 1, images.rank()), std::plus<>())
              : images;
}

/// Adds windows up into images of `shape`. `columns` is `[batch, channels *
/// window, places]`, for a window that takes `places` along each axis.
static Tensor sumWindows(Node &n, const Tensor &columns,
                         ArrayRef<int64_t> shape, ArrayRef<ai::Sliding> sliding,
                         ArrayRef<int64_t> places) {
  const auto window = llvm::map_to_vector(
      sliding, [](const ai::Sliding &s) { return s.window; });
  return n.generate(shape, [&](Position p) {
    const auto add = [&](Position tap, ArrayRef<Scalar> sum) -> Scalars {
      Scalar isHit = n.number(1, Element::Bool);
      Scalars place;
      for (const auto [i, s] : llvm::enumerate(sliding)) {
        const Scalar origin = p[i + 2] + s.padBefore - tap[i] * s.dilation;
        place.push_back(origin / s.stride);
        isHit =
            isHit & (origin % s.stride == 0) & isWithin(place[i], places[i]);
      }
      const Scalar row = p[1] * countOf(window) + n.flatten(tap, window);
      const Scalar column = select(isHit, n.flatten(place, places), 0);
      return {accumulate(sum[0],
                         select(isHit, n.at(columns, {p[0], row, column}), 0))};
    };
    return n.loopOver(window, n.number(0, columns.element), add)[0];
  });
}

static Outputs columnsToImages(Node &n) {
  PLAIT_TRY(shape, n.constantIntegers(1));
  PLAIT_TRY(window, n.constantIntegers(2));
  const Tensor columns = n.input(0);
  if (failed(n.expectRank(0, 3)))
    return failure();
  if (columns.element == Element::Bool || columns.element == Element::String)
    return n.error() << "cannot add " << nameOf(columns.element);
  if (!model::isWithinLimits(window) || countOf(window) == 0)
    return n.error() << "its block_shape cannot be " << spell(window);
  const int64_t channels = columns.dim(1) / countOf(window);
  shape.insert(shape.begin(), {columns.dim(0), channels});
  const Tensor images = n.fill({columns.element, shape}, 0);
  PLAIT_TRY(sliding, readSliding(n, images, window));
  Shape places;
  for (const auto [i, s] : llvm::enumerate(sliding))
    places.push_back(s.places(shape[i + 2]));
  if (!model::isWithinLimits(places))
    return n.error() << "its window takes over 2^30 places";
  if (failed(n.expectShapes(
          {{0, {shape[0], channels * countOf(window), countOf(places)}}})))
    return failure();
  return sumWindows(n, columns, shape, sliding, places);
}

/// The extents of the images that ConvTranspose makes. Where they are given or
/// implied, it sets the padding that leads to them.
static FailureOr<Shape> transposedExtents(Node &n, ArrayRef<int64_t> places,
                                          Slidings &sliding) {
  const Integers extra = n.getInts("output_padding", Integers(places.size()));
  Integers wanted = n.getInts("output_shape");
  // Some exporters include the batch and the channels.
  if (wanted.size() == places.size() + 2)
    wanted.erase(wanted.begin(), wanted.begin() + 2);
  if (extra.size() != places.size() || !model::isWithinLimits(extra) ||
      (!wanted.empty() && wanted.size() != places.size()) ||
      !model::isWithinLimits(wanted))
    return n.error() << "its output_padding and output_shape must be "
                     << places.size() << " numbers from 0 to 2^30";
  const StringRef automatic = n.getString("auto_pad");
  Shape extents;
  for (const auto [i, s] : llvm::enumerate(sliding)) {
    const int64_t whole = (places[i] - 1) * s.stride + s.reach() + extra[i];
    if (wanted.empty() && !automatic.starts_with("SAME")) {
      extents.push_back(whole - s.padBefore - s.padAfter);
      continue;
    }
    extents.push_back(wanted.empty() ? places[i] * s.stride : wanted[i]);
    const int64_t total = std::max<int64_t>(whole - extents[i], 0);
    s.padBefore = (total + (automatic == "SAME_UPPER" ? 0 : 1)) / 2;
  }
  return extents;
}

/// One product gives the window that each element spreads to.
static Outputs transposedConvolution(Node &n) {
  const Tensor x = n.input(0);
  const Tensor filters = n.input(1);
  PLAIT_TRY(groups, n.getExtent("group", 1));
  PLAIT_TRY(sliding, readFilterSliding(n, x, filters));
  if (filters.dim(0) != x.dim(1) || x.dim(1) % groups != 0 || x.dim(1) == 0)
    return n.error() << "cannot spread " << spell(x.shape()) << " by "
                     << spell(filters.shape()) << " in " << groups << " groups";
  const Shape places = ai::shapeOf(x.value).drop_front(2);
  const int64_t channels = filters.dim(1) * groups;
  PLAIT_TRY(shape, transposedExtents(n, places, sliding));
  shape.insert(shape.begin(), {x.dim(0), channels});
  if (failed(n.expectShapes({{2, {channels}}})))
    return failure();

  const int64_t depth = x.dim(1) / groups;
  const int64_t rows = filters.count() / filters.dim(0);
  const Tensor weights =
      n.transpose(n.reshape(filters, {groups, depth, rows}), {0, 2, 1});
  const Tensor columns = n.reshape(
      multiply(n, weights,
               n.reshape(x, {x.dim(0), groups, depth, countOf(places)})),
      {x.dim(0), groups * rows, countOf(places)});
  return addToChannels(n, sumWindows(n, columns, shape, sliding, places),
                       n.input(2));
}

Operators columnOperators() {
  return {{"Col2Im", columnsToImages},
          {"ConvTranspose", transposedConvolution}};
}

} // namespace plait::onnx
