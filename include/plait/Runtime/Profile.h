#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace plait::runtime {

/// What EXPLAIN ANALYZE measures of one run.
struct Profile {
  Profile(unsigned workers, size_t counters)
      : counts(workers, std::vector<uint64_t>(counters + kPadding)) {}

  uint64_t rowsAt(size_t counter) const {
    uint64_t total = 0;
    for (const std::vector<uint64_t> &own : counts)
      total += own[counter];
    return total;
  }

  /// Keeps the workers' counters on different cache lines.
  static constexpr size_t kPadding = 8;

  /// For each worker, the rows that have passed each `operate.countRows`.
  std::vector<std::vector<uint64_t>> counts;
  /// By the address of a `Plan::Pipeline`. Finishing a state, as by sorting it,
  /// counts for the last pipeline that fed it.
  std::map<const void *, double> seconds;
  uint64_t spilledBytes = 0;
};

} // namespace plait::runtime
