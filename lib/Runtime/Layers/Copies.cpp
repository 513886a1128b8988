#include "Kernels.h"

namespace plait::runtime::layers {

/// Drops axes of one element, and merges neighbours that lie in order.
static Axes simplify(const Axes &axes) {
  Axes merged;
  for (const Axis &axis : axes) {
    if (axis.extent == 1)
      continue;
    if (!merged.empty() && merged.back().stride == axis.extent * axis.stride)
      merged.back() = {merged.back().extent * axis.extent, axis.stride};
    else
      merged.push_back(axis);
  }
  return merged;
}

/// For an order that leaves the last axis where it is.
static PreparedKernel copyRows(Axes from, int64_t count) {
  const int64_t length = from.back().extent;
  from.pop_back();
  return {[=](Inputs in, Outputs out) {
    share(count / length, length / 4 + 20, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row)
        std::copy_n(floats(in[0]) + offsetOf(from, row), length,
                    static_cast<float *>(out[0]) + row * length);
    });
    return std::nullopt;
  }};
}

/// Transposes tiles in the plane of the input's last axis and the result's.
static PreparedKernel copyTiles(Axes from, int64_t count) {
  constexpr int64_t kSide = 32;
  Axes to = from;
  for (int64_t stride = count; Axis &axis : to)
    axis.stride = stride /= axis.extent;
  const size_t inner = std::ranges::find(from, 1, &Axis::stride) - from.begin();
  const Axis rows = from.back();
  const Axis columns = to[inner];
  // A narrow tile is longer, so that it is as much work.
  const int64_t height = kSide * divideUp(kSide, columns.extent);
  const int64_t width = kSide * divideUp(kSide, rows.extent);
  for (Axes *axes : {&from, &to}) {
    axes->back() = {divideUp(rows.extent, height),
                    axes->back().stride * height};
    (*axes)[inner] = {divideUp(columns.extent, width),
                      (*axes)[inner].stride * width};
    std::rotate(axes->begin() + inner, axes->begin() + inner + 1,
                axes->end() - 1);
  }
  const int64_t down = from.back().extent;
  const int64_t across = divideUp(columns.extent, width);
  const int64_t tiles = count / rows.extent / columns.extent * down * across;
  return {[=](Inputs in, Outputs out) {
    share(tiles, count / tiles, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i)
        simd::transpose(
            floats(in[0]) + offsetOf(from, i), rows.stride,
            static_cast<float *>(out[0]) + offsetOf(to, i), columns.stride,
            std::min(height, rows.extent - i % down * height),
            std::min(width, columns.extent - i / down % across * width));
    });
    return std::nullopt;
  }};
}

CustomKernel transposeKernel() {
  return {.name = "plait.transpose",
          .attributes = {{"order", Element::Int64, 1}},
          .prepare = [](const KernelCall &call) {
            const Axes from = simplify(
                axesOf(call.inputs[0].type.shape, integers(call, "order")));
            const int64_t count = call.outputs[0].count();
            if (from.empty())
              return copyRows({{1, 1}}, count);
            return from.back().stride == 1 ? copyRows(from, count)
                                           : copyTiles(from, count);
          }};
}

static Expected<PreparedKernel> prepareConcat(const KernelCall &call) {
  const int64_t rows = model::countOf(
      std::span(call.outputs[0].shape).first(integers(call, "axis").front()));
  const int64_t total = call.outputs[0].count() / rows;
  std::vector<int64_t> lengths;
  lengths.reserve(call.inputs.size());
  for (const model::Array &part : call.inputs)
    lengths.push_back(part.type.count() / rows);
  return PreparedKernel{[=](Inputs in, Outputs out) {
    share(rows, total / 4 + 10, [&](int64_t begin, int64_t end) {
      float *to = static_cast<float *>(out[0]) + begin * total;
      for (int64_t row = begin; row < end; ++row)
        for (size_t i = 0; i < lengths.size(); ++i)
          to = std::copy_n(floats(in[i]) + row * lengths[i], lengths[i], to);
    });
    return std::nullopt;
  }};
}

CustomKernel concatKernel() {
  return {.name = "plait.concat",
          .attributes = {{"axis"}},
          .prepare = prepareConcat};
}

} // namespace plait::runtime::layers
