#pragma once

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

namespace plait::formats {

/// Calls `make(index)` for `count` indices on all threads, and `use` on each
/// result in order. Few results exist at a time.
template <typename Make, typename Use>
void makeInOrder(size_t count, const Make &make, const Use &use) {
  using Result = decltype(make(count));
  size_t next = 0;
  const auto deal = [&](tbb::flow_control &control) {
    if (next == count)
      control.stop();
    return next < count ? next++ : 0;
  };
  tbb::parallel_pipeline(
      size_t{3} * tbb::this_task_arena::max_concurrency(),
      tbb::make_filter<void, size_t>(tbb::filter_mode::serial_in_order, deal) &
          tbb::make_filter<size_t, Result>(tbb::filter_mode::parallel, make) &
          tbb::make_filter<Result, void>(tbb::filter_mode::serial_in_order,
                                         use));
}

} // namespace plait::formats
