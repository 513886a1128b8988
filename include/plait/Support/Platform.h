#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>

/// All that the code does differently on Linux and macOS.
namespace plait::platform {

/// Zeroed pages straight from the system, huge where it has those. Null when
/// memory runs out.
void *mapPages(size_t bytes) noexcept;
void unmapPages(void *pages, size_t bytes) noexcept;
/// Lets the system take the pages if it runs short before they are next
/// written. Their contents are undefined from here on.
void offerPages(void *pages, size_t bytes) noexcept;

/// Tells one state of a file from another, as far as its times can.
struct FileStamp {
  uint64_t device = 0;
  uint64_t inode = 0;
  /// Of its contents or its attributes. Unlike the time of the last write, no
  /// program can set it back.
  std::chrono::sys_time<std::chrono::nanoseconds> changed;

  bool operator==(const FileStamp &) const = default;
};

std::optional<FileStamp> stampOf(const char *path);

/// The machine's memory or, in a container, its share.
size_t usableMemory();

} // namespace plait::platform
