#pragma once

#include "plait/Support/LogicalType.h"

#include <span>

namespace plait {

/// What the runtime computes over a window. SQL's window functions are built
/// from these and from the kernels of `Aggregate.h`. `x` has any type; `n` is a
/// BIGINT, and the result is NULL where it is.
enum class WindowFunction : uint8_t {
  // These ignore the frame.
  RowNumber,   ///< `row_number()`
  Rank,        ///< `rank()`
  DenseRank,   ///< `dense_rank()`
  PercentRank, ///< `percent_rank()`
  CumeDist,    ///< `cume_dist()`
  Ntile,       ///< `ntile(n)`; NULL unless `n` is positive.
  /// `lead(x, n, otherwise)`: `x` of the row `n` further on, or back if
  /// negative.
  Lead,

  /// `nth_value(x, n)`, counting from 1, or from -1 at the frame's end.
  NthValue,
  /// `nth_smallest(x, n)` of those that are not NULL, counting from 1.
  NthSmallest,
  FirstNotNull, ///< `first_not_null(x)`
  LastNotNull,  ///< `last_not_null(x)`
  // These four are as in `rel.aggregate`.
  Count, ///< `count()` or `count(x)`
  Sum,   ///< `sum(x)`
  Min,   ///< `min(x)`
  Max,   ///< `max(x)`
};

std::optional<WindowFunction> findWindowFunction(std::string_view name);

/// Whether a window function or an aggregate's kernel of that name can give
/// `result` for such arguments.
bool windowCanGive(std::string_view name, LogicalType result,
                   std::span<const LogicalType> arguments);

} // namespace plait
