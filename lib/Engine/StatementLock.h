#pragma once

#include "plait/Support/Error.h"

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
    mutex.lock();
    holder = std::this_thread::get_id();
  }

  void unlock() {
    holder = std::thread::id();
    mutex.unlock();
  }

private:
  std::mutex mutex;
  std::atomic<std::thread::id> holder;
};

} // namespace plait::engine
