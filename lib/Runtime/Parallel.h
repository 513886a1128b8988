#pragma once

#include "plait/Runtime/Query.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <functional>

namespace plait::runtime {

/// Calls `task(i)` for each `i` below `count`, on all threads. Throws between
/// tasks if the query has stopped.
inline void forEachTask(Query &query, size_t count,
                        const std::function<void(size_t)> &task) {
  if (count == 1) {
    query.throwIfStopped();
    task(0);
    return;
  }
  // A worker that waits here to spill must not start another's pipeline.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(size_t{0}, count, [&](size_t i) {
      query.throwIfStopped();
      task(i);
    });
  });
}

inline size_t divideRoundingUp(size_t total, size_t part) {
  return (total + part - 1) / part;
}

/// Calls `task(begin, end)` for pieces of `size` that cover 0 to `total`.
inline void forEachPiece(Query &query, size_t total, size_t size,
                         const std::function<void(size_t, size_t)> &task) {
  forEachTask(query, divideRoundingUp(total, size), [&](size_t i) {
    task(i * size, std::min(total, (i + 1) * size));
  });
}

} // namespace plait::runtime
