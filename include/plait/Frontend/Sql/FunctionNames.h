#pragma once

#include <string>
#include <vector>

namespace plait::frontend {

/// Of the scalar, aggregate and window functions that SQL has by itself.
std::vector<std::string> builtinFunctionNames();

} // namespace plait::frontend
