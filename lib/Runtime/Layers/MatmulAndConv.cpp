#include "Product.h"

namespace plait::runtime::layers {

/// With one right matrix for all, any axis of the batch is as good as the rows,
/// and those that lie in order in both tensors make one.
static void putMostRowsLast(Axes &left, Axes &result) {
  std::vector<std::pair<Axis, Axis>> all;
  all.reserve(left.size());
  for (size_t i = 0; i < left.size(); ++i)
    all.emplace_back(left[i], result[i]);
  std::ranges::sort(all, {}, [](const auto &both) {
    return std::pair(both.first.extent == 1, both.first.stride);
  });
  left = {all[0].first};
  result = {all[0].second};
  for (const auto &[from, to] : std::span(all).subspan(1)) {
    const int64_t extent = left.back().extent;
    if (from.stride == extent * left.back().stride &&
        to.stride == extent * result.back().stride) {
      left.back().extent = result.back().extent = extent * from.extent;
    } else {
      left.push_back(from);
      result.push_back(to);
    }
  }
  const auto most =
      std::ranges::max_element(left, {}, &Axis::extent) - left.begin();
  std::swap(left[most], left.back());
  std::swap(result[most], result.back());
}

/// Each order lists the operand's axes as the product sees them: the batch,
/// then rows and columns. Only the right operand's last axis may move.
static Expected<PreparedKernel> prepareMatmul(const KernelCall &call) {
  Axes left = axesOf(call.inputs[0].type.shape, integers(call, "lhs_order"));
  Axes right = axesOf(call.inputs[1].type.shape, integers(call, "rhs_order"));
  Axes result = axesOf(call.outputs[0].shape, integers(call, "result_order"));
  const auto take = [](Axes &axes) {
    const Axis last = axes.back();
    axes.pop_back();
    return last;
  };
  const int64_t depth = take(left).extent;
  const Axis columns = take(right);
  const Axis terms = take(right);
  take(result);
  if (right.empty())
    putMostRowsLast(left, result);
  const Axis rows = take(left);
  const int64_t resultStride = take(result).stride;
  return prepareProduct(call, {.across = {rows.extent, rows.extent},
                               .pixelStride = rows.stride,
                               .depth = depth,
                               .columns = columns.extent,
                               .columnStride = columns.stride,
                               .depthStride = terms.stride,
                               .resultStride = resultStride,
                               .leftBatch = left,
                               .rightBatch = right,
                               .resultBatch = result});
}

CustomKernel matmulKernel() {
  return {.name = "plait.matmul",
          .attributes =
              Epilogue::declareAfter({{"lhs_order", Element::Int64, 1},
                                      {"rhs_order", Element::Int64, 1},
                                      {"result_order", Element::Int64, 1}}),
          .prepare = prepareMatmul};
}

/// The groups are a batch of products.
static Expected<PreparedKernel> prepareConvolution(const KernelCall &call) {
  const Shape &input = call.inputs[0].type.shape;
  const Shape &filter = call.inputs[1].type.shape;
  const int64_t depth = filter[1];
  const int64_t groups = input[3] / depth;
  const int64_t columns = filter[0] / groups;
  if (depth == 1 && columns == 1 && call.inputs[1].data &&
      call.outputs[0].element == Element::Float32)
    return prepareDepthwise(call);
  const auto [down, across] = slidesOf(call);
  const int64_t places = down.window * across.window;
  return prepareProduct(call,
                        {.images = input[0],
                         .down = down,
                         .across = across,
                         .pixelStride = input[3],
                         .depth = depth,
                         .columns = columns,
                         .columnStride = depth * places,
                         .depthStride = places,
                         .placeStride = 1,
                         .resultStride = filter[0],
                         .leftBatch = {{groups, depth}},
                         .rightBatch = {{groups, columns * depth * places}},
                         .resultBatch = {{groups, columns}},
                         .biasStride = columns});
}

CustomKernel convolutionKernel() {
  return {.name = "plait.conv2d",
          .attributes = Epilogue::declareAfter(slideAttributes()),
          .prepare = prepareConvolution};
}

} // namespace plait::runtime::layers
