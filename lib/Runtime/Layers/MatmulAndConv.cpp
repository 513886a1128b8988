#include "Product.h"

namespace plait::runtime::layers {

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
  Axis rows = take(left);
  const int64_t resultStride = take(result).stride;
  // With one right matrix for all, a batch that lies in order is more rows.
  while (right.empty() && !left.empty() &&
         left.back().stride == rows.extent * rows.stride &&
         result.back().stride == rows.extent * resultStride) {
    rows.extent *= take(left).extent;
    take(result);
  }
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
  if (depth == 1 && columns == 1 && call.inputs[1].data)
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
