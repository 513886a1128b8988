#pragma once

#include <mutex>

/// A forked child has only the thread that forked, so a lock that another held
/// would stay held for ever. These make `fork` wait until there is none.
namespace plait {

/// Keeps the process from forking while it lives. Meanwhile the thread must not
/// wait for another that has yet to make its guard, nor for Python's GIL.
class ForkGuard {
public:
  /// Lets a waiting `fork` go first, which overlapping guards could else
  /// starve.
  ForkGuard();
  ForkGuard(const ForkGuard &) = delete;
  ForkGuard &operator=(const ForkGuard &) = delete;
  ~ForkGuard();
};

/// Makes a `fork` wait a moment, but no longer, for work that may be long. That
/// spares the child the locks which libraries and first uses take in passing.
class ForkDelay {
public:
  ForkDelay();
  ForkDelay(const ForkDelay &) = delete;
  ForkDelay &operator=(const ForkDelay &) = delete;
  ~ForkDelay();
};

/// Names a function for each `fork` to call once it has waited for all that.
void callLastBeforeFork(void (*function)());

/// For short work on what the whole process shares.
class ForkSafeMutex {
public:
  void lock();
  void unlock();

private:
  std::mutex mutex;
};

} // namespace plait
