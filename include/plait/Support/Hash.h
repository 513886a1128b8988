#pragma once

#include <cstdint>
#include <string_view>

namespace plait {

uint64_t hashBytes(std::string_view bytes);

} // namespace plait
