#pragma once

#include "Simd.h"
#include "plait/Runtime/Layers.h"

/// What the kernels share. They trust their calls, which only
/// `ai-select-kernels` writes: no tensor is empty, and only products and
/// convolutions take `double`s.
namespace plait::runtime::layers {

using model::CustomKernel;
using model::Element;
using model::KernelCall;
using model::PreparedKernel;
using model::Shape;
using Inputs = const void *const *;
using Outputs = void *const *;

CustomKernel matmulKernel();
CustomKernel convolutionKernel();
CustomKernel poolKernel();
CustomKernel softmaxKernel();
CustomKernel layerNormKernel();
CustomKernel transposeKernel();
CustomKernel concatKernel();

inline int64_t divideUp(int64_t total, int64_t part) {
  return (total + part - 1) / part;
}

inline const float *floats(const void *input) {
  return static_cast<const float *>(input);
}

inline std::vector<int64_t> integers(const KernelCall &call, const char *name) {
  return call.attributes.find(name)->second.integers();
}

/// Calls `task(begin, end)` on pieces of 0 to `count`, each worth about
/// `cycles`. It uses other threads only if that pays.
void share(int64_t count, int64_t cycles,
           const std::function<void(int64_t, int64_t)> &task);

/// An axis of a tensor, as a loop over its elements.
struct Axis {
  int64_t extent = 1;
  int64_t stride = 0;
};
using Axes = std::vector<Axis>;

/// The axes of a row-major `shape`, in the given order.
Axes axesOf(const Shape &shape, const std::vector<int64_t> &order);
/// Where the element lies that is number `index` along `axes`.
int64_t offsetOf(std::span<const Axis> axes, int64_t index);

/// The attributes `bias` and `addend` of a product or a convolution number its
/// inputs of those names, if it has them; `least` and `most` clamp the result.
class Epilogue {
public:
  static std::vector<CustomKernel::Attribute>
  declareAfter(std::vector<CustomKernel::Attribute> others);

  explicit Epilogue(const KernelCall &call);

  template <typename T>
  simd::Finish<T> bind(Inputs inputs) const {
    const auto input = [&](size_t i) {
      return i > 0 ? static_cast<const T *>(inputs[i]) : nullptr;
    };
    return {input(bias), input(addend), static_cast<T>(clamp.least),
            static_cast<T>(clamp.most)};
  }

private:
  simd::Finish<double> clamp;
  size_t bias = 0;
  size_t addend = 0;
};

/// `finish` from the element at `offset` on, which is in `column`.
template <typename T>
simd::Finish<T> advance(simd::Finish<T> finish, int64_t column,
                        int64_t offset) {
  finish.bias = finish.bias ? finish.bias + column : nullptr;
  finish.addend = finish.addend ? finish.addend + offset : nullptr;
  return finish;
}

/// How a window slides along the height or the width of an image.
struct Slide {
  int64_t extent = 1;
  int64_t places = 1;
  int64_t window = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad = 0;
};

/// From the attributes `window`, `strides`, `dilations` and `pads`.
std::array<Slide, 2> slidesOf(const KernelCall &call);
std::vector<CustomKernel::Attribute> slideAttributes();

/// A convolution that has one filter for each channel.
Expected<PreparedKernel> prepareDepthwise(const KernelCall &call);

} // namespace plait::runtime::layers
