#pragma once

#include "plait/Frontend/Sql/Frontend.h"

/// These fill the modules that an optimised query's `sql.invoke`s name.
namespace plait::engine {

/// With each function in its own dialect, for people to read.
std::optional<Error> showKernels(frontend::BoundQuery &query);

/// With the `llvm` dialect. The kernels must outlive the query's code.
Expected<std::vector<KernelPtr>> linkKernels(frontend::BoundQuery &query);

} // namespace plait::engine
