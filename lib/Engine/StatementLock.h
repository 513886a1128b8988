#pragma once

#include "plait/Support/Error.h"

#include <unistd.h>

#include <atomic>
#include <mutex>
#include <thread>

namespace plait::engine {

/// A mutex that refuses its own holder instead of waiting for ever. A statement
/// runs its caller's code while it reads a table that the finder has supplied.
class StatementLock {
public:
  void lock() {
    if (holder == std::this_thread::get_id())
      throw Error(
          "a table's source cannot use the connection that is reading it");
    if (process != getpid())
      adopt();
    mutex.lock();
    holder = std::this_thread::get_id();
  }

  void unlock() {
    holder = std::thread::id();
    mutex.unlock();
  }

private:
  /// In a forked child, a lock that is taken was so at the fork, by a thread
  /// that is gone and may have left a change half made. The wait is only for
  /// another of the child's threads that is here too.
  void adopt() {
    const std::unique_lock probe(mutex, std::chrono::milliseconds(100));
    if (probe)
      process = getpid();
    if (process != getpid())
      throw Error("another thread was using this connection when the process "
                  "forked; open a new one");
  }

  std::timed_mutex mutex;
  std::atomic<pid_t> process = getpid();
  std::atomic<std::thread::id> holder;
};

} // namespace plait::engine
