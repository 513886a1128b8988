#pragma once

#include "plait/Support/Error.h"

#include <memory>
#include <span>

namespace plait {

/// Empty for a number.
using TensorShape = std::vector<int64_t>;

/// What a function is given for one tensor.
struct TensorArgument {
  TensorShape shape;
  /// Whether the elements are 32-bit floats. A number never is.
  bool isSingle = false;
};

/// A parameter, a result, or a field of either: a struct if it has fields, and
/// else a tensor.
struct TensorSlot {
  std::string name;
  /// Where the function's text gives one.
  std::optional<TensorShape> shape;
  std::vector<TensorSlot> fields;
};

/// A function, specialised for shapes and compiled to an `abi::TensorKernel`.
struct CompiledKernel {
  /// The kernel's symbol, with which all else that `code` defines starts. It
  /// differs between kernels that do.
  std::string name;
  /// A module of the `llvm` dialect as text, so that any context can take it.
  std::string code;
  int64_t scratchBytes = 0;
  /// What the kernel's error numbers stand for, each with its place.
  std::vector<std::string> errors;
  /// Of the result's tensors, depth first.
  std::vector<TensorShape> results;
  /// For each argument, whether running the kernel on each element of an array
  /// gives what the function would for the whole array.
  std::vector<bool> mapsOver;
  bool prints = false;
};

using KernelPtr = std::shared_ptr<const CompiledKernel>;

/// A user's function of tensors, in any language. Thread-safe; never throws.
class TensorFunction {
public:
  virtual ~TensorFunction() = default;

  /// Takes the tensors of all parameters, depth first. With `manyRows` the
  /// kernel is made for many rows at a call, and else for one.
  virtual Expected<KernelPtr>
  specialize(std::span<const TensorArgument> tensors, bool manyRows) const = 0;

  std::string name;
  std::vector<TensorSlot> parameters;
  /// Nothing for a function that returns nothing.
  std::optional<TensorSlot> result;
};

using TensorFunctionPtr = std::shared_ptr<const TensorFunction>;

} // namespace plait
