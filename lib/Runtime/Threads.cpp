#include "plait/Runtime/Threads.h"

#include "plait/Support/Error.h"
#include "plait/Support/ForkGuard.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <thread>

namespace plait::runtime {

/// Whether TBB's threads were started by a parent of this process.
static bool isForkedChild() {
  static const pid_t first = getpid();
  return getpid() != first;
}

/// Making and ending an arena takes each of TBB's shared locks, and so outwaits
/// a thread that the system has stopped while it held one.
static void passThroughScheduler() {
  tbb::task_arena(1).execute([] {});
}

/// A thread of the parent may have held one at the fork all the same. Only
/// trying tells, and so a thread that can be spared goes first.
static void requireWorkingScheduler() {
  static std::atomic<pid_t> tried = 0;
  if (tried == getpid())
    return;
  std::packaged_task<void()> attempt(passThroughScheduler);
  const std::future<void> ended = attempt.get_future();
  std::thread(std::move(attempt)).detach();
  if (ended.wait_for(std::chrono::seconds(5)) == std::future_status::timeout)
    throw Error("this process was forked while another thread ran a query, and "
                "cannot run any; start it with the method spawn");
  tried = getpid();
}

struct Threads::Arena {
  unsigned count = 1;
  tbb::task_arena parallel;
};

Threads::Threads(unsigned count) : arena(std::make_unique<Arena>()) {
  const ForkDelay delay;
  callLastBeforeFork([] {
    if (!isForkedChild())
      passThroughScheduler();
  });
  const int cores = tbb::info::default_concurrency();
  arena->count = count == 0 ? cores : count;
  // TBB lends no more threads than there are cores, and warns when asked to.
  // Further workers then take turns.
  if (!isForkedChild())
    arena->parallel.initialize(std::min(cores, static_cast<int>(arena->count)));
}

Threads::~Threads() {
  // Ending an arena takes TBB's locks.
  if (isForkedChild())
    std::ignore = arena.release();
}

unsigned Threads::count() const { return isForkedChild() ? 1 : arena->count; }

void Threads::run(const std::function<void()> &work) {
  const ForkDelay delay;
  if (!isForkedChild())
    return arena->parallel.execute(work);
  requireWorkingScheduler();
  tbb::task_arena(1).execute(work);
}

} // namespace plait::runtime
