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
  /// The same in the function's own dialect, if that is small.
  std::string source;
  /// Large tables, which LLVM never sees. Null if there are none.
  std::shared_ptr<const void> constants;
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

/// Who calls a kernel. All but the first pass many rows at a time.
enum class Caller : uint8_t { OneRow, ManyRows, Query };

/// A user's function of tensors of floats. Thread-safe; never throws.
class TensorFunction {
public:
  virtual ~TensorFunction() = default;

  /// Takes the tensors of all parameters, depth first.
  virtual Expected<KernelPtr>
  specialize(std::span<const TensorArgument> tensors, Caller caller) const = 0;

  std::string name;
  std::vector<TensorSlot> parameters;
  /// Nothing for a function that returns nothing.
  std::optional<TensorSlot> result;
};

using TensorFunctionPtr = std::shared_ptr<const TensorFunction>;

} // namespace plait
