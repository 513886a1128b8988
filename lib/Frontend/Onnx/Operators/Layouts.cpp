#include "Operators.h"

namespace plait::onnx {

using mlir::failure;
using model::kMostAxes;
using model::kMostElements;
using model::spell;

static Outputs tile(Node &n) {
  const Tensor x = n.input(0);
  PLAIT_TRY(repeats, n.constantIntegers(1));
  if (std::ssize(repeats) != x.rank() || llvm::any_of(repeats, [](int64_t r) {
        return r < 0 || r > kMostElements;
      }))
    return n.error() << "cannot repeat " << spell(x.shape()) << " by "
                     << spell(repeats);
  Shape shape = x.shape();
  for (const auto [extent, times] : llvm::zip(shape, repeats))
    extent *= times;
  return n.generate(shape, [&](Position p) {
    Scalars source(p);
    for (const auto [axis, times] : llvm::enumerate(repeats))
      if (times > 1)
        source[axis] = p[axis] % x.dim(axis);
    return n.at(x, source);
  });
}

static Outputs triangle(Node &n) {
  if (failed(n.expectRank(0, 2, kMostAxes)))
    return failure();
  const Tensor x = n.input(0);
  const Tensor k = n.hasInput(1) ? n.scalarInput(1) : n.constant({}, 0);
  const bool isUpper = n.getFlag("upper", true);
  return n.generate(x.shape(), [&](Position p) {
    const Scalar diagonal = p.back() - p[p.size() - 2];
    return select(isUpper ? diagonal >= n.at(k, {}) : diagonal <= n.at(k, {}),
                  n.at(x, p), 0);
  });
}

static Outputs identityMatrix(Node &n) {
  PLAIT_TRY(element, n.getElement("dtype", n.input(0).element));
  if (failed(n.expectRank(0, 2)))
    return failure();
  const Tensor ones = n.generate(n.input(0).shape(), [&](Position p) {
    return p[1] - p[0] == n.getInt("k");
  });
  return n.convert(ones, element);
}

/// An index that is out of range sets no element.
static Outputs oneHot(Node &n) {
  const Tensor indices = n.convert(n.input(0), Element::Int64);
  const Tensor values = n.reshape(n.input(2), 2);
  PLAIT_TRY(depth, n.constantInteger(1));
  PLAIT_TRY(axis, n.axis(n.getInt("axis", -1), indices.rank() + 1));
  Shape shape = indices.shape();
  shape.insert(shape.begin() + axis, depth);
  return n.generate(shape, [&](Position p) {
    Scalars source(p);
    source.erase(source.begin() + axis);
    const Scalar index = n.at(indices, source);
    const Scalar place =
        n.opset < 11 ? index : select(index < 0, index + depth, index);
    return select(place == p[axis], n.at(values, {1}), n.at(values, {0}));
  });
}

static Outputs depthToSpace(Node &n) {
  PLAIT_TRY(size, n.getExtent("blocksize"));
  PLAIT_TRY(hasChannelsFirst, n.getChoice("mode", {"DCR", "CRD"}));
  if (failed(n.expectRank(0, 4)))
    return failure();
  const Shape s = n.input(0).shape();
  const int64_t depth = s[1] / (size * size);
  const Tensor blocks =
      hasChannelsFirst
          ? n.transpose(
                n.reshape(n.input(0), {s[0], depth, size, size, s[2], s[3]}),
                {0, 1, 4, 2, 5, 3})
          : n.transpose(
                n.reshape(n.input(0), {s[0], size, size, depth, s[2], s[3]}),
                {0, 3, 4, 1, 5, 2});
  return n.reshape(blocks, {s[0], depth, s[2] * size, s[3] * size});
}

static Outputs spaceToDepth(Node &n) {
  PLAIT_TRY(size, n.getExtent("blocksize"));
  if (failed(n.expectRank(0, 4)))
    return failure();
  const Shape s = n.input(0).shape();
  const Tensor blocks = n.transpose(
      n.reshape(n.input(0), {s[0], s[1], s[2] / size, size, s[3] / size, size}),
      {0, 3, 5, 1, 2, 4});
  if (n.hasFailed())
    return failure();
  return n.reshape(blocks,
                   {s[0], s[1] * size * size, s[2] / size, s[3] / size});
}

Scalar checkedLength(Node &n, const Scalar &length, int64_t most) {
  const Scalar fits = length.to(Element::UInt64) <= most;
  n.require(fits, "a length is not from 0 to " + std::to_string(most));
  return select(fits, length.to(Element::Int64), 0);
}

static Outputs reverseSequence(Node &n) {
  const Tensor x = n.input(0);
  PLAIT_TRY(axes, n.axes({n.getInt("batch_axis", 1), n.getInt("time_axis")},
                         x.rank()));
  const int64_t batch = axes[0];
  const int64_t time = axes[1];
  if (failed(n.expectShapes({{1, {x.dim(batch)}}})))
    return failure();
  return n.generate(x.shape(), [&](Position p) {
    const Scalar length =
        checkedLength(n, n.at(n.input(1), p[batch]), x.dim(time));
    Scalars source(p);
    source[time] = select(p[time] < length, length - 1 - p[time], p[time]);
    return n.at(x, source);
  });
}

static Outputs cropOrPad(Node &n) {
  const Tensor x = n.input(0);
  PLAIT_TRY(extents, n.constantIntegers(1));
  PLAIT_TRY(axes, n.axes(n.getInts("axes", firstAxes(x.rank())), x.rank()));
  if (extents.size() != axes.size() || !model::isWithinLimits(extents))
    return n.error() << "cannot give " << axes.size() << " axes the extents "
                     << spell(extents);
  Shape shape = x.shape();
  for (const auto [axis, extent] : llvm::zip(axes, extents))
    shape[axis] = extent;
  return n.generate(shape, [&](Position p) {
    Scalars source(p);
    for (const int64_t axis : axes)
      source[axis] = p[axis] + (x.dim(axis) - shape[axis]) / 2;
    return atOr(n, x, source);
  });
}

Operators layoutOperators() {
  return {
      {"Tile", tile, 6},
      {"Trilu", triangle},
      {"EyeLike", identityMatrix},
      {"OneHot", oneHot},
      {"DepthToSpace", depthToSpace},
      {"SpaceToDepth", spaceToDepth},
      {"ReverseSequence", reverseSequence},
      {"CenterCropPad", cropOrPad},
  };
}

} // namespace plait::onnx
