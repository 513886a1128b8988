#pragma once

#include "plait/Engine/Toy.h"
#include "plait/Frontend/Toy/Frontend.h"

#include "mlir/IR/MLIRContext.h"
#include "mlir/Pass/PassManager.h"

namespace plait::engine {

/// Takes one Toy program through the stages, in an MLIR context of its own, so
/// that a query's context never loads the dialects below Toy.
///
/// After the first error every step does nothing.
class ToyCompilation {
public:
  /// Goes as far as the `toy` dialect.
  explicit ToyCompilation(const ToySource &source);

  /// Makes `function` on such tensors the one to compile, in place of `main`.
  void enter(const std::string &function,
             std::span<const TensorArgument> tensors);
  void requireMain();
  /// Inlines, infers shapes and canonicalizes.
  void specialize();
  void lowerToAffine(bool optimize);
  void lowerToLlvm(bool manyRows);

  Expected<std::string> print();
  /// Ends a compilation that has reached the `llvm` dialect.
  Expected<KernelPtr> finish();

  std::optional<Error> error;
  toy::Program program;

private:
  void run(llvm::function_ref<void(mlir::PassManager &)> addPasses);
  void findMappedArguments();
  std::string describe(const std::string &message, mlir::Location loc) const;

  const ToySource &source;
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  CompiledKernel kernel{.name = "main"};

public:
  /// After the context, which must outlive it.
  toy::GeneratedProgram generated;
};

} // namespace plait::engine
