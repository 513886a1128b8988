#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>

namespace plait::formats {

/// Lets threads do one step each, in the order of their morsels.
class Turns {
public:
  /// Waits for the steps of all lower positions, and then runs `step`. Once one
  /// has thrown, or after `abandon`, it throws the same instead.
  void take(uint64_t position, const std::function<void()> &step) {
    std::unique_lock lock(mutex);
    ended.wait(lock, [&] { return next == position || failure; });
    if (failure)
      std::rethrow_exception(failure);
    lock.unlock();
    try {
      step();
    } catch (...) {
      abandon();
      throw;
    }
    lock.lock();
    ++next;
    ended.notify_all();
  }

  /// For a thread that is handling an exception and so will miss its turn.
  void abandon() {
    const std::scoped_lock lock(mutex);
    if (!failure)
      failure = std::current_exception();
    ended.notify_all();
  }

private:
  std::mutex mutex;
  std::condition_variable ended;
  uint64_t next = 0;
  std::exception_ptr failure;
};

} // namespace plait::formats
