#pragma once

#include <cstddef>

/// All that the code does differently on Linux and macOS.
namespace plait::platform {

/// Zeroed pages straight from the system, huge where it has those. Null when
/// memory runs out.
void *mapPages(size_t bytes) noexcept;
void unmapPages(void *pages, size_t bytes) noexcept;

} // namespace plait::platform
