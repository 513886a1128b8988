#pragma once

#include "plait/Dialect/AI/Builder/TensorBuilder.h"

/// Loops for windows that slide along any number of axes. Images are
/// `[batch, ..., channels]`, and there is a `Sliding` for each axis between.
namespace mlir::ai {

Shape slidShape(const Tensor &images, ArrayRef<Sliding> sliding,
                int64_t channels);

/// Visits the elements under the window of the result's `position`, skipping
/// the padding. `step` takes the element's position in the images, with the
/// channel of `position`, and then its position in the window.
Scalars slide(TensorBuilder &t, const Tensor &images, ArrayRef<Sliding> sliding,
              Position position, ArrayRef<Scalar> state,
              function_ref<Scalars(Scalars, Position, ArrayRef<Scalar>)> step);

/// `bias` may be null.
Tensor convolve(TensorBuilder &t, const Tensor &images, const Tensor &filter,
                const Tensor &bias, ArrayRef<Sliding> sliding);
Tensor maxPool(TensorBuilder &t, const Tensor &images,
               ArrayRef<Sliding> sliding);
/// `countedPads` has those before each axis, then those after; or is empty.
Tensor averagePool(TensorBuilder &t, const Tensor &images,
                   ArrayRef<Sliding> sliding, ArrayRef<int64_t> countedPads);

} // namespace mlir::ai
