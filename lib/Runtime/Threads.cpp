#include "plait/Runtime/Threads.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>

namespace plait::runtime {

/// Whether TBB's threads were started by a parent of this process.
static bool isForkedChild() {
  static const pid_t first = getpid();
  return getpid() != first;
}

struct Threads::Arena {
  unsigned count = 1;
  tbb::task_arena parallel;
};

Threads::Threads(unsigned count) : arena(std::make_unique<Arena>()) {
  const int cores = tbb::info::default_concurrency();
  arena->count = count == 0 ? cores : count;
  // TBB lends no more threads than there are cores, and warns when asked to.
  // Further workers then take turns.
  if (!isForkedChild())
    arena->parallel.initialize(std::min(cores, static_cast<int>(arena->count)));
}

Threads::~Threads() = default;

unsigned Threads::count() const { return isForkedChild() ? 1 : arena->count; }

void Threads::run(const std::function<void()> &work) {
  if (isForkedChild())
    tbb::task_arena(1).execute(work);
  else
    arena->parallel.execute(work);
}

} // namespace plait::runtime
