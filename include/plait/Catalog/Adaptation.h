#pragma once

#include <compare>
#include <cstddef>
#include <vector>

namespace plait {

/// How the runtime wants a pipeline's code changed, having found memory short.
/// No answer depends on it, except in the order that a join gives its rows.
struct Adaptation {
  /// The positions, among the pipeline's inputs, of joins that have spilled.
  /// The loop is cut before each probe of one. There a *section* ends by
  /// storing its rows as a join's build side does, and the next one reads them.
  std::vector<size_t> spilledInputs;
  /// Whether groups that were planned as an array lie in a hash table.
  bool hashesGroups = false;

  auto operator<=>(const Adaptation &) const = default;
};

} // namespace plait
