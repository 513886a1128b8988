#include "Operators.h"

#include <numeric>

namespace plait::onnx {

Scalar isWithin(const Scalar &index, int64_t extent) {
  return index.to(Element::UInt64) < extent;
}

Scalar clampIndex(const Scalar &index, int64_t extent) {
  return minimum(maximum(index, 0), extent - 1);
}

Scalar atOr(Node &n, const Tensor &x, Position position,
            const Scalar &otherwise) {
  Scalar inside = n.number(1, Element::Bool);
  Scalars source;
  for (const auto [index, extent] : llvm::zip(position, x.shape())) {
    inside = inside & isWithin(index, extent);
    source.push_back(clampIndex(index, extent));
  }
  return select(inside, n.at(x, source), otherwise);
}

Tensor gather(Node &n, const Tensor &x, const Tensor &indices, int64_t axis) {
  Shape shape = x.shape();
  const Shape inner = indices.shape();
  shape.insert(shape.erase(shape.begin() + axis), inner.begin(), inner.end());
  return n.generate(shape, [&](Position p) {
    Scalars source(p.take_front(axis));
    source.push_back(n.checkedIndex(n.at(indices, p.slice(axis, inner.size())),
                                    x.dim(axis)));
    llvm::append_range(source, p.drop_front(axis + inner.size()));
    return n.at(x, source);
  });
}

Tensor slice(Node &n, const Tensor &x, int64_t axis, int64_t first,
             int64_t count) {
  Shape shape = x.shape();
  shape[axis] = count;
  return n.generate(shape, [&](Position p) {
    Scalars source(p);
    source[axis] = source[axis] + first;
    return n.at(x, source);
  });
}

static Outputs importGather(Node &n) {
  PLAIT_TRY(axis, n.axis(n.getInt("axis"), n.input(0).rank()));
  return gather(n, n.input(0), n.input(1), axis);
}

Integers firstAxes(size_t count) {
  Integers axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

static Outputs importSlice(Node &n) {
  const Tensor x = n.input(0);
  PLAIT_TRY(starts, n.integersFrom("starts", 1));
  PLAIT_TRY(ends, n.integersFrom("ends", 2));
  PLAIT_TRY(given, n.integersFrom("axes", 3, firstAxes(starts.size())));
  PLAIT_TRY(steps, n.constantIntegers(4, Integers(starts.size(), 1)));
  PLAIT_TRY(axes, n.axes(given, x.rank()));
  if (!llvm::all_equal({starts.size(), ends.size(), axes.size(), steps.size()}))
    return n.error() << "its starts, ends, axes and steps differ in length";
  if (llvm::is_contained(steps, 0))
    return n.error() << "a step is 0";

  Shape shape = x.shape();
  for (const auto [axis, start, end, step] :
       llvm::zip(axes, starts, ends, steps)) {
    const int64_t extent = shape[axis];
    const int64_t back = step < 0 ? 1 : 0;
    const auto bound = [&](int64_t value, int64_t least) {
      return std::min(std::max(value < 0 ? value + extent : value, least),
                      extent - back);
    };
    start = bound(start, 0);
    step = std::clamp(step, -extent - 1, extent + 1);
    shape[axis] = std::max<int64_t>(
        llvm::divideCeilSigned(bound(end, -back) - start, step), 0);
  }
  return n.generate(shape, [&](Position p) {
    Scalars source(p);
    for (const auto [axis, start, step] : llvm::zip(axes, starts, steps))
      source[axis] = p[axis] * step + start;
    return n.at(x, source);
  });
}

static Outputs split(Node &n) {
  const Tensor x = n.input(0);
  const auto parts = static_cast<int64_t>(n.outputCount());
  PLAIT_TRY(axis, n.axis(n.getInt("axis"), x.rank()));
  PLAIT_TRY(sizes, n.integersFrom("split", 1));
  const int64_t extent = x.dim(axis);
  if (sizes.empty()) {
    sizes.assign(parts, llvm::divideCeilSigned(extent, parts));
    if (n.hasAttribute("num_outputs"))
      sizes.back() = extent - sizes.front() * (parts - 1);
  }
  if (std::ssize(sizes) != parts || n.getInt("num_outputs", parts) != parts ||
      llvm::any_of(sizes, [&](int64_t s) { return s < 0 || s > extent; }) ||
      std::reduce(sizes.begin(), sizes.end()) != extent)
    return n.error() << "cannot split " << extent << " elements into " << parts
                     << " parts of " << model::spell(sizes);
  Tensors outputs;
  int64_t first = 0;
  for (const int64_t size : sizes)
    outputs.push_back(
        slice(n, x, axis, std::exchange(first, first + size), size));
  return outputs;
}

namespace {
enum class PadMode : uint8_t { Constant, Edge, Reflect, Wrap };
} // namespace

/// Brings an index that may lie outside an axis back into it.
static Scalar fold(const Scalar &index, int64_t extent, PadMode mode) {
  const auto wrap = [&](int64_t period) {
    return (index % period + period) % period;
  };
  if (extent <= 1 || mode == PadMode::Constant || mode == PadMode::Edge)
    return clampIndex(index, extent);
  if (mode == PadMode::Wrap)
    return wrap(extent);
  const Scalar phase = wrap(2 * extent - 2);
  return minimum(phase, 2 * extent - 2 - phase);
}

static Outputs pad(Node &n) {
  const Tensor x = n.input(0);
  PLAIT_TRY(choice,
            n.getChoice("mode", {"constant", "edge", "reflect", "wrap"}));
  PLAIT_TRY(pads, n.integersFrom("pads", 1));
  PLAIT_TRY(given, n.constantIntegers(3, firstAxes(x.rank())));
  PLAIT_TRY(axes, n.axes(given, x.rank()));
  const auto mode = static_cast<PadMode>(choice);
  if (pads.size() != 2 * axes.size())
    return n.error() << "it needs two pads for each axis";
  Shape shape = x.shape();
  Shape kept = shape;
  for (const auto [i, amount] : llvm::enumerate(pads)) {
    const int64_t axis = axes[i % axes.size()];
    if (amount < -x.dim(axis) || amount > model::kMostElements)
      return n.error() << "cannot pad by " << amount;
    shape[axis] += amount;
    kept[axis] += std::min<int64_t>(amount, 0);
    if (mode != PadMode::Constant && kept[axis] <= 0 && shape[axis] > 0)
      return n.error() << "there is no element to pad with";
  }
  const Tensor filler = n.hasInput(2)
                            ? n.scalarInput(2)
                            : n.fill({x.element, {}}, n.getFloat("value"));
  return n.generate(shape, [&](Position p) {
    Scalars source(p);
    Scalar inside = n.number(1, Element::Bool);
    for (const auto [axis, before] : llvm::zip(axes, pads)) {
      const Scalar index = p[axis] - std::max<int64_t>(before, 0);
      const Scalar folded = fold(index, std::max<int64_t>(kept[axis], 1), mode);
      if (mode == PadMode::Constant)
        inside = inside & (index >= 0) & (index < kept[axis]);
      source[axis] =
          minimum(folded - std::min<int64_t>(before, 0), x.dim(axis) - 1);
    }
    return select(inside, n.at(x, source), n.at(filler, {}));
  });
}

Operators indexingOperators() {
  return {{"Gather", importGather},
          {"Slice", importSlice},
          {"Split", split, 2},
          {"Pad", pad, 2}};
}

} // namespace plait::onnx
