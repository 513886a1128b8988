#pragma once

#include <cstddef>

/// All that the code does differently on Linux and macOS.
namespace plait::platform {

/// Zeroed pages straight from the system, huge where it has those. Null when
/// memory runs out.
void *mapPages(size_t bytes) noexcept;
void unmapPages(void *pages, size_t bytes) noexcept;
/// Lets the system take the pages if it runs short before they are next
/// written. Their contents are undefined from here on.
void offerPages(void *pages, size_t bytes) noexcept;

/// The machine's memory or, in a container, its share.
size_t usableMemory();

} // namespace plait::platform
