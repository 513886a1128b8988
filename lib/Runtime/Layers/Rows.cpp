#include "Kernels.h"

namespace plait::runtime::layers {

/// A kernel that calls `work(inputs, from, to, rows, columns)` on runs of rows.
template <typename Work>
static PreparedKernel byRows(const KernelCall &call, Work work) {
  const int64_t columns = call.outputs[0].shape.back();
  const int64_t rows = call.outputs[0].count() / columns;
  return {[=](Inputs in, Outputs out) {
    share(rows, columns + 20, [&](int64_t begin, int64_t end) {
      work(in, floats(in[0]) + begin * columns,
           static_cast<float *>(out[0]) + begin * columns, end - begin,
           columns);
    });
    return std::nullopt;
  }};
}

CustomKernel softmaxKernel() {
  return {.name = "plait.softmax", .prepare = [](const KernelCall &call) {
            return byRows(call,
                          [](Inputs, auto... rows) { simd::softmax(rows...); });
          }};
}

CustomKernel layerNormKernel() {
  return {.name = "plait.layer_norm",
          .attributes = {{"epsilon", Element::Float32}},
          .prepare = [](const KernelCall &call) {
            const float epsilon = call.attributes.at("epsilon").as<float>()[0];
            return byRows(call, [=](Inputs in, auto... rows) {
              simd::normalize(rows..., floats(in[1]), floats(in[2]), epsilon);
            });
          }};
}

} // namespace plait::runtime::layers
