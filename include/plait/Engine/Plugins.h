#pragma once

#include "plait/Catalog/TensorFunction.h"

#include <functional>

namespace mlir {
class DialectRegistry;
} // namespace mlir

/// Plugins, which stay in the process until it ends. Thread-safe; never throws.
namespace plait::engine {

/// Gives the reason why a connection cannot take such a function, if any.
using FunctionCheck =
    std::function<std::optional<Error>(const TensorFunction &)>;

/// Adds the dialects and kernels of the plugin at the canonical `path` to the
/// process, and gives its functions. After an error it has added nothing.
Expected<std::vector<TensorFunctionPtr>> loadPlugin(const std::string &path,
                                                    const FunctionCheck &check);

/// Those of all plugins so far.
void registerPluginDialects(mlir::DialectRegistry &registry);

} // namespace plait::engine
