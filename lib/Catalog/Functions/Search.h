#pragma once

#include <string_view>

/// Substring search with the widest vectors that the processor has. It reads no
/// byte outside its arguments, and takes linear time.
namespace plait::functions {

/// As `text.find(needle)`.
size_t findBytes(std::string_view text, std::string_view needle);

/// LIKE for a pattern in which only `%` is special.
bool matchSegments(std::string_view text, std::string_view pattern);

} // namespace plait::functions
