#include "Operators.h"

#include <cmath>

namespace plait::onnx {

using model::countOf;
using model::isWithinLimits;
using model::spell;

static Outputs constant(Node &n) {
  const Attributes &attributes = n.definition.attributes;
  if (attributes.size() != 1)
    return n.error() << "it must have exactly one attribute";
  return n.constant(*n.getArray(attributes.begin()->first));
}

static Outputs constantOfShape(Node &n) {
  PLAIT_TRY(shape, n.constantIntegers(0));
  const Array *value = n.getArray("value");
  if (!value)
    return n.fill({Element::Float32, shape}, 0);
  return n.broadcast(n.reshape(n.constant(*value), {}), shape);
}

static Outputs shape(Node &n) {
  const Shape all = n.input(0).shape();
  const int64_t rank = std::ssize(all);
  const auto bound = [&](StringRef name, int64_t otherwise) {
    const int64_t value = n.getInt(name, otherwise);
    return std::clamp<int64_t>(value < 0 ? value + rank : value, 0, rank);
  };
  const int64_t start = bound("start", 0);
  const int64_t count = std::max<int64_t>(bound("end", rank) - start, 0);
  return n.constant({count}, ArrayRef(all).slice(start, count));
}

static Outputs reshape(Node &n) {
  const Tensor x = n.input(0);
  PLAIT_TRY(shape, n.constantIntegers(1));
  if (!n.getFlag("allowzero"))
    for (const auto [extent, old] : llvm::zip(shape, x.shape()))
      extent = extent == 0 ? old : extent;
  if (const auto open = llvm::find(shape, -1); open != shape.end()) {
    *open = 1;
    const int64_t rest = isWithinLimits(shape) ? countOf(shape) : 0;
    *open = -1;
    if (rest == 0 || x.count() % rest != 0)
      return n.error() << "cannot reshape " << spell(x.shape()) << " to "
                       << spell(shape);
    *open = x.count() / rest;
  }
  return n.reshape(x, shape);
}

static Outputs flatten(Node &n) {
  const Tensor x = n.input(0);
  const int64_t given = n.getInt("axis", 1);
  PLAIT_TRY(axis, n.axis(given, x.rank() + (given == x.rank() ? 1 : 0)));
  const ArrayRef<int64_t> shape = mlir::ai::shapeOf(x.value);
  return n.reshape(
      x, {countOf(shape.take_front(axis)), countOf(shape.drop_front(axis))});
}

static Outputs squeeze(Node &n) {
  const Tensor x = n.input(0);
  PLAIT_TRY(given, n.integersFrom("axes", 1));
  PLAIT_TRY(axes, n.axes(given, x.rank()));
  Shape shape;
  for (const auto [axis, extent] : llvm::enumerate(x.shape())) {
    if (axes.empty() ? extent != 1 : !llvm::is_contained(axes, axis))
      shape.push_back(extent);
    else if (extent != 1)
      return n.error() << "axis " << axis << " of " << spell(x.shape())
                       << " does not have the extent 1";
  }
  return n.reshape(x, shape);
}

static Outputs unsqueeze(Node &n) {
  Shape shape = n.input(0).shape();
  PLAIT_TRY(given, n.integersFrom("axes", 1));
  PLAIT_TRY(axes, n.axes(given, std::ssize(shape) + std::ssize(given)));
  llvm::sort(axes);
  for (const int64_t axis : axes)
    shape.insert(shape.begin() + axis, 1);
  return n.reshape(n.input(0), shape);
}

static Outputs transpose(Node &n) {
  const auto reversed = llvm::reverse(llvm::seq(n.input(0).rank()));
  return n.transpose(n.input(0),
                     n.getInts("perm", {reversed.begin(), reversed.end()}));
}

static Outputs concat(Node &n) {
  PLAIT_TRY(axis, n.axis(n.getInt("axis", 1), n.input(0).rank()));
  return n.concat(n.inputs(), axis);
}

static Outputs expand(Node &n) {
  PLAIT_TRY(shape, n.constantIntegers(1));
  return n.broadcast(n.input(0), n.commonShape(n.input(0).shape(), shape));
}

static Outputs range(Node &n) {
  const Tensors bounds = {n.scalarInput(0), n.scalarInput(1), n.scalarInput(2)};
  PLAIT_TRY(known,
            n.evaluate(n.concat(
                llvm::map_to_vector(
                    bounds, [&](const Tensor &x) { return n.reshape(x, 1); }),
                0)));
  const std::vector<double> floats = known.doubles();
  const Integers integers = known.integers();
  const double span =
      integers.empty() ? floats[1] - floats[0]
                       : static_cast<double>(Int128{integers[1]} - integers[0]);
  const double count = std::ceil(span / floats[2]);
  if (floats[2] == 0 || !(count <= model::kMostElements))
    return n.error() << "the range has no end, or over 2^30 elements";
  return n.generate(static_cast<int64_t>(std::max(count, 0.0)),
                    [&](Position p) {
                      return n.at(bounds[0], {}) +
                             p[0].to(bounds[0].element) * n.at(bounds[2], {});
                    });
}

Operators shapeOperators() {
  return {
      {"Constant", constant},
      {"ConstantOfShape", constantOfShape},
      {"Shape", shape},
      {"Size",
       [](Node &n) -> Outputs { return n.constant({}, n.input(0).count()); }},
      {"Reshape", reshape, 5},
      {"Flatten", flatten},
      {"Squeeze", squeeze},
      {"Unsqueeze", unsqueeze},
      {"Transpose", transpose},
      {"Concat", concat},
      {"Expand", expand},
      {"Range", range},
  };
}

} // namespace plait::onnx
