#pragma once

#include "plait/Support/ForkGuard.h"

#include <cstddef>
#include <map>

namespace plait {

/// Mapped pages kept for the next buffer, since the system clears each page
/// that it hands out, which can cost more than the work done in it. All sizes
/// are whole huge pages. Thread-safe.
class SparePages {
public:
  ~SparePages();

  /// Null when memory runs out.
  void *take(size_t bytes, bool zeroed) noexcept;
  /// Keeps no more than `most` bytes in all.
  void give(void *pages, size_t bytes, size_t most) noexcept;

private:
  /// Null if no extent is that long.
  void *reuse(size_t bytes) noexcept;
  /// The caller holds the mutex.
  void shrinkTo(size_t bytes) noexcept;

  ForkSafeMutex mutex;
  /// Lengths by their start. No two touch.
  std::map<std::byte *, size_t> extents;
  size_t held = 0;
};

} // namespace plait
