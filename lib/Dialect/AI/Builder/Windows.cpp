#include "plait/Dialect/AI/Builder/Windows.h"

namespace mlir::ai {
namespace {

/// The places of a window, along one axis, that lie from `from` to before `to`.
struct Taps {
  Taps(const Scalar &place, const Sliding &s, int64_t from, int64_t to)
      : origin(place * s.stride - s.padBefore), first(before(s, from)),
        count(before(s, to) - first) {}

  Scalar origin;
  Scalar first;
  Scalar count;

private:
  Scalar before(const Sliding &s, int64_t bound) const {
    return minimum((maximum(bound - origin, 0) + (s.dilation - 1)) / s.dilation,
                   s.window);
  }
};

using Step = function_ref<Scalars(Position, ArrayRef<Scalar>)>;

Scalars loopOverTaps(TensorBuilder &t, ArrayRef<Taps> taps,
                     ArrayRef<Scalar> state, Step step) {
  if (taps.empty())
    return step({}, state);
  const auto inner = [&](Position outer, ArrayRef<Scalar> soFar) {
    return t.loop(taps.back().count, soFar, [&](Scalar i, ArrayRef<Scalar> s) {
      Scalars position(outer);
      position.push_back(taps.back().first + i);
      return step(position, s);
    });
  };
  return loopOverTaps(t, taps.drop_back(), state, inner);
}

} // namespace

Shape slidShape(const Tensor &images, ArrayRef<Sliding> sliding,
                int64_t channels) {
  Shape shape = images.shape();
  for (const auto [i, s] : llvm::enumerate(sliding))
    shape[i + 1] = s.places(shape[i + 1]);
  shape.back() = channels;
  return shape;
}

Scalars slide(TensorBuilder &t, const Tensor &images, ArrayRef<Sliding> sliding,
              Position position, ArrayRef<Scalar> state,
              function_ref<Scalars(Scalars, Position, ArrayRef<Scalar>)> step) {
  SmallVector<Taps> taps;
  for (const auto [i, s] : llvm::enumerate(sliding))
    taps.emplace_back(position[i + 1], s, 0, images.dim(i + 1));
  return loopOverTaps(t, taps, state,
                      [&](Position tap, ArrayRef<Scalar> soFar) {
                        Scalars source(position);
                        for (const auto [i, s] : llvm::enumerate(sliding))
                          source[i + 1] = taps[i].origin + tap[i] * s.dilation;
                        return step(source, tap, soFar);
                      });
}

Tensor convolve(TensorBuilder &t, const Tensor &images, const Tensor &filter,
                const Tensor &bias, ArrayRef<Sliding> sliding) {
  const int64_t depth = filter.dim(1);
  const int64_t groups = images.shape().back() / std::max<int64_t>(depth, 1);
  const int64_t groupFilters = filter.dim(0) / std::max<int64_t>(groups, 1);
  return t.generate(slidShape(images, sliding, filter.dim(0)), [&](Position p) {
    const Scalar firstChannel = p.back() / groupFilters * depth;
    const auto addTap = [&](Scalars source, Position tap,
                            ArrayRef<Scalar> sum) {
      return t.loop(depth, sum, [&](Scalar c, ArrayRef<Scalar> s) -> Scalars {
        Scalars weight = {p.back(), c};
        llvm::append_range(weight, tap);
        source.back() = firstChannel + c;
        return {accumulateProduct(s[0], t.at(images, source),
                                  t.at(filter, weight))};
      });
    };
    const Scalar start =
        bias ? t.at(bias, p.back()) : t.number(0, images.element);
    return slide(t, images, sliding, p, start, addTap)[0];
  });
}

static Scalar foldWindow(TensorBuilder &t, const Tensor &images,
                         ArrayRef<Sliding> sliding, Position position,
                         const Scalar &initial,
                         function_ref<Scalar(Scalar, Scalar)> combine) {
  return slide(t, images, sliding, position, t.number(initial, images.element),
               [&](const Scalars &source, Position, ArrayRef<Scalar> s) {
                 return Scalars{combine(s[0], t.at(images, source))};
               })[0];
}

Tensor maxPool(TensorBuilder &t, const Tensor &images,
               ArrayRef<Sliding> sliding) {
  const Shape shape = slidShape(images, sliding, images.shape().back());
  return t.generate(shape, [&](Position p) {
    return foldWindow(t, images, sliding, p, lowest(images.element), maximum);
  });
}

Tensor averagePool(TensorBuilder &t, const Tensor &images,
                   ArrayRef<Sliding> sliding, ArrayRef<int64_t> countedPads) {
  const auto pad = [&](size_t i) {
    return countedPads.empty() ? 0 : countedPads[i];
  };
  const Shape shape = slidShape(images, sliding, images.shape().back());
  return t.generate(shape, [&](Position p) {
    Scalar count = t.number(1, images.element);
    for (const auto [i, s] : llvm::enumerate(sliding))
      count = count * Taps(p[i + 1], s, -pad(i),
                           images.dim(i + 1) + pad(sliding.size() + i))
                          .count.to(images.element);
    return foldWindow(t, images, sliding, p, 0, accumulate) / count;
  });
}

} // namespace mlir::ai
