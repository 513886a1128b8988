#pragma once

#include "plait/Dialect/AI/Builder/TensorBuilder.h"

/// Each of these writes what an op computes, and gives its result.
namespace mlir::ai {

// In Layers.cpp.
Tensor lower(TensorBuilder &t, Conv2DOp op);
Tensor lower(TensorBuilder &t, MaxPoolOp op);
Tensor lower(TensorBuilder &t, AvgPoolOp op);
Tensor lower(TensorBuilder &t, BatchNormOp op);
Tensor lower(TensorBuilder &t, LayerNormOp op);
Tensor lower(TensorBuilder &t, SoftmaxOp op);
Tensor lower(TensorBuilder &t, MatmulOp op);

} // namespace mlir::ai
