#pragma once

#include "plait/Catalog/TensorFunction.h"
#include "plait/Plugin.h"

namespace plait::engine {

/// Parses and checks the plugin's `functions`. Each is lowered only once a
/// query calls it.
Expected<std::vector<TensorFunctionPtr>>
functionsOf(const std::shared_ptr<const Plugin> &plugin);

} // namespace plait::engine
