#pragma once

#include <string>

namespace plait {

/// The text of docs/functions.md, made from the function table.
std::string functionManual();

} // namespace plait
