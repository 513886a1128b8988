#pragma once

#include "plait/Catalog/CustomKernel.h"

/// The precompiled kernels of neural networks, and the memory that they use.
namespace plait::runtime::layers {

/// Registers those that `ai-select-kernels` calls, once.
void registerKernels();

/// Aligned to a cache line, and not initialised. Null when memory runs out.
std::shared_ptr<std::byte> allocate(size_t bytes);

/// A form of `weights` that all who ask for the same `layout` of equal weights
/// share, as the specialisations of one model do. `write` fills its `bytes` if
/// no one has it yet. Null when memory runs out.
std::shared_ptr<const std::byte>
shareWeights(const model::Array &weights, std::string_view layout, size_t bytes,
             const std::function<void(std::byte *)> &write);

inline Error outOfMemory(size_t bytes) {
  return Error("out of memory: the model's tensors need " +
               std::to_string(bytes) + " bytes");
}

} // namespace plait::runtime::layers
