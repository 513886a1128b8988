#pragma once

#include <functional>
#include <memory>

namespace plait::runtime {

/// The threads of one connection: a TBB arena of its own, so that it neither
/// sets nor suffers a limit meant for another user of TBB in the process.
class Threads {
public:
  static constexpr unsigned kMaxCount = 1024;

  /// 0 for every core.
  explicit Threads(unsigned count);
  ~Threads();

  /// How many workers a query should have. In a forked child, which inherits
  /// none of TBB's threads, it is 1.
  unsigned count() const;

  /// Calls `work` on this thread, and lets its parallel loops use the others.
  void run(const std::function<void()> &work);

private:
  struct Arena;
  std::unique_ptr<Arena> arena;
};

} // namespace plait::runtime
