#pragma once

#include "plait/Catalog/TensorFunction.h"
#include "plait/Support/LogicalType.h"

#include <functional>
#include <map>

/// What CREATE FUNCTION makes, as the binder sees it. All of it is thread-safe,
/// and none of it throws.
namespace plait {

/// What a function was asked for a kernel with. Another process can ask again.
struct KernelOrigin {
  struct Argument {
    LogicalType element;
    /// The elements of a row.
    int64_t size = 1;
    bool isArray = false;
  };

  std::string function;
  /// A Toy function's tensors, or a model's inputs.
  std::vector<Argument> arguments;
};

/// A kernel that a query calls. It is asked for once the query is optimised,
/// with a flag for each tensor of its result that says whether the query reads
/// it. The others it need not write.
struct KernelRecipe {
  /// Of a kernel that is compiled already.
  static KernelRecipe of(const KernelPtr &made) {
    return {made->name, [made](const auto &) { return made->source; },
            [made](const auto &) { return made; }};
  }

  std::string name;
  /// A module of the function's own dialect, as text.
  std::function<Expected<std::string>(const std::vector<bool> &)> print;
  std::function<Expected<KernelPtr>(const std::vector<bool> &)> compile;
  KernelOrigin origin;
};

/// By their names.
using KernelRecipes = std::map<std::string, KernelRecipe>;

/// What a model makes of one element of an input.
enum class Reliance : uint8_t {
  /// No output depends on it.
  None,
  /// Wherever it goes, a rule for missing values takes a NaN.
  Optional,
  Essential,
};

/// How a call passes one input of a model.
struct ModelArgument {
  LogicalType element;
  /// Else as a scalar for each element that the model relies on at all.
  bool isArray = false;
};

/// A model for one row of inputs of known sizes.
class RowModel {
public:
  virtual ~RowModel() = default;

  /// Takes an argument for each input. The kernel has no parameter for an input
  /// that the model ignores.
  virtual KernelRecipe call(std::vector<ModelArgument> arguments) const = 0;

  /// For each element of each input.
  std::vector<std::vector<Reliance>> reliance;
  /// Each is a scalar or an ARRAY of them.
  std::vector<Member> outputs;
};

using RowModelPtr = std::shared_ptr<const RowModel>;

class ModelFunction {
public:
  struct Input {
    std::string name;
    LogicalType element;
    /// The elements of a row. If `isOpen`, any multiple of it.
    int64_t size = 1;
    bool isOpen = false;
    /// Whether a row is at most a vector, which scalars can fill.
    bool takesScalars = true;
  };

  virtual ~ModelFunction() = default;

  /// Takes the number of elements in a row of each input.
  virtual Expected<RowModelPtr>
  specialize(const std::vector<int64_t> &sizes) const = 0;

  std::vector<Input> inputs;
};

using ModelFunctionPtr = std::shared_ptr<const ModelFunction>;

/// All that is needed to make a function again, in any process.
struct FunctionDefinition {
  enum class Language : uint8_t { Toy, Onnx };

  std::string name;
  Language language = Language::Toy;
  /// What errors call the source.
  std::string origin;
  /// A program's text, or a model's bytes with all its weights.
  std::string source;
};

struct UserFunction {
  FunctionDefinition definition;
  /// Exactly one of these is set.
  TensorFunctionPtr toy;
  ModelFunctionPtr model;
};

using UserFunctionPtr = std::shared_ptr<const UserFunction>;

} // namespace plait
