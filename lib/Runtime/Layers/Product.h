#pragma once

#include "Kernels.h"

namespace plait::runtime::layers {

/// A batch of matrix products, cut into tiles. A convolution is one too: a row
/// of its left matrix is the pixels under a window, which are read in place.
struct ProductShape {
  /// The left matrix, as images. A plain matrix is one row of pixels.
  int64_t images = 1;
  Slide down;
  Slide across;
  int64_t pixelStride = 0;
  /// The terms that one pixel gives.
  int64_t depth = 0;

  /// The right matrix has a row for each term: for each place of the window,
  /// `depth` of them.
  int64_t columns = 0;
  int64_t columnStride = 0;
  int64_t depthStride = 0;
  int64_t placeStride = 0;

  int64_t resultStride = 0;
  /// From one product of the batch to the next. One right matrix may serve all.
  Axes leftBatch;
  Axes rightBatch;
  Axes resultBatch;
  int64_t biasStride = 0;
};

/// The inputs of `call` start with the left and the right operand. If that is a
/// constant, it is laid out for the tiles now.
Expected<PreparedKernel> prepareProduct(const KernelCall &call,
                                        ProductShape shape);

} // namespace plait::runtime::layers
