#include "Kernels.h"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>

namespace plait::runtime::layers {

void registerKernels() {
  [[maybe_unused]] static const bool once = [] {
    for (const auto make :
         {matmulKernel, convolutionKernel, poolKernel, softmaxKernel,
          layerNormKernel, transposeKernel, concatKernel})
      model::registerKernel(make());
    return true;
  }();
}

void share(int64_t count, int64_t cycles,
           const std::function<void(int64_t, int64_t)> &task) {
  constexpr int64_t kLeastCycles = 8192;
  const int64_t grain = divideUp(kLeastCycles, std::max<int64_t>(cycles, 1));
  if (count < 2 * grain)
    return task(0, count);
  tbb::parallel_for(tbb::blocked_range<int64_t>(0, count, grain),
                    [&](const auto &part) { task(part.begin(), part.end()); });
}

Axes axesOf(const Shape &shape, const std::vector<int64_t> &order) {
  Axes axes;
  for (const int64_t axis : order)
    axes.push_back(
        {shape[axis], model::countOf(std::span(shape).subspan(axis + 1))});
  return axes;
}

int64_t offsetOf(std::span<const Axis> axes, int64_t index) {
  int64_t offset = 0;
  for (size_t i = axes.size(); i-- > 0; index /= axes[i].extent)
    offset += index % axes[i].extent * axes[i].stride;
  return offset;
}

std::vector<CustomKernel::Attribute>
Epilogue::declareAfter(std::vector<CustomKernel::Attribute> others) {
  for (const char *name : {"bias", "addend"})
    others.push_back({name, Element::Int64, 0, false});
  for (const char *name : {"least", "most"})
    others.push_back({name, Element::Float64, 0, false});
  return others;
}

Epilogue::Epilogue(const KernelCall &call) {
  const auto read = [&]<typename T>(const char *name, T &into) {
    if (const auto found = call.attributes.find(name);
        found != call.attributes.end())
      into = static_cast<T>(found->second.doubles().front());
  };
  read("bias", bias);
  read("addend", addend);
  read("least", clamp.least);
  read("most", clamp.most);
}

std::vector<CustomKernel::Attribute> slideAttributes() {
  return {{"window", Element::Int64, 1},
          {"strides", Element::Int64, 1},
          {"dilations", Element::Int64, 1},
          {"pads", Element::Int64, 1}};
}

std::array<Slide, 2> slidesOf(const KernelCall &call) {
  const auto along = [&](size_t i) {
    return Slide{call.inputs[0].type.shape[i + 1], call.outputs[0].shape[i + 1],
                 integers(call, "window")[i],      integers(call, "strides")[i],
                 integers(call, "dilations")[i],   integers(call, "pads")[i]};
  };
  return {along(0), along(1)};
}

} // namespace plait::runtime::layers
