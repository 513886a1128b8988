#pragma once

#include "plait/Support/Error.h"

#include <memory>

namespace mlir {
class DefaultTimingManager;
class PassManager;
class TimingScope;
} // namespace mlir

namespace plait::jit {

/// MLIR's command-line flags for watching passes, such as `--mlir-timing` and
/// `--mlir-print-ir-after-all`. A program may have one, around all that it
/// compiles.
class PassFlags {
public:
  /// Declares the flags to `llvm::cl`. They can name the passes that are
  /// registered by now.
  PassFlags();
  PassFlags(const PassFlags &) = delete;
  PassFlags &operator=(const PassFlags &) = delete;
  /// Prints the timings, if they were asked for.
  ~PassFlags();

  /// For a program that does not use `llvm::cl` itself. Also calls `start`.
  std::optional<Error> parse(const std::vector<std::string> &flags);
  /// Puts the flags into effect, once they are parsed.
  void start();

private:
  std::unique_ptr<mlir::DefaultTimingManager> timings;
};

/// Makes `passes` obey the program's flags, if it has any.
void applyPassFlags(mlir::PassManager &passes);

/// Adds its own lifetime to the timings, for work that no pass manager runs.
mlir::TimingScope timeStep(std::string_view name);

} // namespace plait::jit
