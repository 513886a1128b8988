#pragma once

#include "../Node.h"

namespace plait::onnx {

using Slidings = llvm::SmallVector<mlir::ai::Sliding, 2>;

/// Reads `strides`, `dilations`, `pads` and `auto_pad`, for `window` on images
/// of `[batch, channels, ...]`.
FailureOr<Slidings> readSliding(Node &n, const Tensor &images,
                                ArrayRef<int64_t> window);

/// The same for the window of `filters`, which `kernel_shape` may repeat.
FailureOr<Slidings> readFilterSliding(Node &n, const Tensor &images,
                                      const Tensor &filters);

/// `bias` has an element for each channel, or is null.
Tensor addToChannels(Node &n, const Tensor &images, const Tensor &bias);

/// Between ONNX's order of axes and the dialect's.
Tensor channelsLast(Node &n, const Tensor &images);
Tensor channelsFirst(Node &n, const Tensor &images);

/// Conv, of any numbers, with the node's attributes. `bias` may be null.
Outputs convolve(Node &n, const Tensor &images, const Tensor &filter,
                 const Tensor &bias);

} // namespace plait::onnx
