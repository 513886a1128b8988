#pragma once

#include "plait/Catalog/CustomKernel.h"

#include "llvm/Config/llvm-config.h"

namespace mlir {
class DialectRegistry;
class OpPassManager;
} // namespace mlir

namespace plait {

/// What `LOAD` takes from a shared library; see docs/plugins.md. Any part may
/// be left out. Its functions may be called on any thread, and must not throw.
struct Plugin {
  /// Registers the dialects that `functions` are written in.
  std::function<void(mlir::DialectRegistry &)> addDialects;

  /// A module, as text. Each `func.func` becomes the SQL function of that name.
  /// Its parameters and its one result are `f64`s, or tensors of them with
  /// static shapes. The attribute `plait.name` names a parameter.
  std::string functions;

  /// Adds the passes that take such a module to upstream's `affine`, `arith`,
  /// `cf`, `linalg`, `math`, `memref`, `scf` and `tensor`.
  std::function<void(mlir::OpPassManager &)> addLowering;

  /// For `ai.custom_op`.
  std::vector<model::CustomKernel> kernels;
};

} // namespace plait

/// `LOAD` looks for this text in the file, so it runs nothing of a library that
/// is no plugin, or is one for another version. `Plait::Plugin` defines
/// `PLAIT_VERSION`.
#define PLAIT_PLUGIN_MARK "A plugin for Plait "
#define PLAIT_PLUGIN_VERSION PLAIT_VERSION " on LLVM " LLVM_VERSION_STRING

/// Starts the definition of a plugin's entry point, which fills in `plugin`.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a parameter's name.
#define PLAIT_PLUGIN(plugin)                                                   \
  extern "C" [[gnu::visibility("default")]] const char plaitPluginStamp[] =    \
      PLAIT_PLUGIN_MARK PLAIT_PLUGIN_VERSION;                                  \
  extern "C" [[gnu::visibility("default")]] void plaitDescribePlugin(          \
      ::plait::Plugin &plugin)
// NOLINTEND(bugprone-macro-parentheses)
