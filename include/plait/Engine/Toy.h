#pragma once

#include "plait/Catalog/TensorFunction.h"

/// Toy programs, from text to kernels. Nothing here throws, and errors already
/// quote their place in the program.
namespace plait::engine {

struct ToySource {
  /// What errors call it.
  std::string name;
  std::string text;
  /// Whether it is the `toy` dialect in place of the language.
  bool isMlir = false;
};

/// Reads a file; `-` is the standard input only if `orStdin`.
Expected<ToySource> readToy(const std::string &path, bool orStdin = false);

/// Every def, in order.
Expected<std::vector<TensorFunctionPtr>> loadToyFunctions(ToySource source);

enum class ToyStage : uint8_t { Ast, Mlir, MlirAffine, MlirLlvm, Llvm };

/// The program as text at a stage. From `MlirAffine` on, that is `main` alone.
Expected<std::string> emitToy(const ToySource &source, ToyStage stage,
                              bool optimize);

/// Compiles and runs `main`.
std::optional<Error> runToy(const ToySource &source, bool optimize);

} // namespace plait::engine
