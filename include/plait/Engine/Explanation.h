#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace plait::engine {

/// An optimised plan, in words.
struct Explanation {
  struct Operator {
    /// One line or more, with those of the tree to their left.
    std::vector<std::string> text;
    std::optional<int64_t> estimate;
    /// Those that count its rows; none where its rows are never formed.
    std::vector<size_t> pipelines;
  };

  /// From the top down. Each one's position is the number of its counter.
  std::vector<Operator> operators;
  /// Where each starts and ends, in the order of the plan's steps.
  std::vector<std::string> pipelines;
};

} // namespace plait::engine
