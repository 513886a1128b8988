#pragma once

#include "plait/Support/ForkGuard.h"

#include <cstddef>
#include <map>
#include <string>
#include <thread>

namespace plait {

/// Room on disk for the buffers that `memory_limit` has no room for.
///
/// It is made of unnamed files, mapped into the address space. So spilled data
/// has the format that it has in memory, pointers included, and the system
/// deletes it however the process ends. Any access works, but only a mostly
/// sequential one is fast. Thread-safe.
class SpillSpace {
public:
  /// `directory` is made when it is first needed. While the space is watched,
  /// the process holds about `residentBytes` of it at most.
  SpillSpace(std::string directory, size_t residentBytes)
      : directory(std::move(directory)), residentBytes(residentBytes) {}
  ~SpillSpace();

  /// Zeros, aligned as `bytes` is, up to a page. Throws `Error`.
  void *allocate(size_t bytes);
  void release(void *start) noexcept;

  /// The size of all allocations so far.
  size_t totalBytes() const;

  /// While one exists, a thread hands pages back to the system's file cache,
  /// which writes them out as it needs their room. One at a time. Making one
  /// throws `Error` in a forked child, if it shares files with its parent.
  class Watch {
  public:
    explicit Watch(SpillSpace &space);
    Watch(const Watch &) = delete;
    ~Watch();

  private:
    SpillSpace &space;
  };

private:
  struct File {
    size_t size = 0;
    size_t used = 0;
    size_t allocations = 0;
  };
  using Files = std::map<std::byte *, File>;

  /// Gives up the lock while it waits for the disk.
  Files::iterator addFile(size_t bytes, std::unique_lock<ForkSafeMutex> &lock);
  // The callers of these hold the mutex.
  void removeIfUnused(Files::iterator file);
  void startWatcher();

  void watch();

  const std::string directory;
  const size_t residentBytes;

  mutable ForkSafeMutex mutex;
  Files files;
  /// The file that small allocations share, if any.
  Files::iterator shared = files.end();
  /// The process that made them.
  int owner = 0;
  size_t onDisk = 0;
  size_t total = 0;
  bool watched = false;
  std::thread watcher;
};

} // namespace plait
