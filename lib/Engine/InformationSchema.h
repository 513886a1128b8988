#pragma once

#include "Namespace.h"

namespace plait::engine {

/// The present rows of `information_schema.tables` or its like; null for any
/// other name.
std::shared_ptr<const Table> describeNamespace(const Namespace &known,
                                               std::string_view name);

} // namespace plait::engine
