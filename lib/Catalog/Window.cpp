#include "plait/Catalog/Window.h"

#include "plait/Catalog/Aggregate.h"

#include <array>

namespace plait {

std::optional<WindowFunction> findWindowFunction(std::string_view name) {
  // In the order of `WindowFunction`.
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile",
       "lead", "nth_value", "nth_smallest", "first_not_null", "last_not_null",
       "count", "sum", "min", "max"});
  const auto *found = std::ranges::find(kNames, name);
  if (found == kNames.end())
    return std::nullopt;
  return static_cast<WindowFunction>(found - kNames.begin());
}

bool windowCanGive(std::string_view name, LogicalType result,
                   std::span<const LogicalType> arguments) {
  const std::optional<WindowFunction> function = findWindowFunction(name);
  if (!function) {
    const Aggregate *kernel = findAggregate(name);
    return kernel && kernel->gives(result, arguments);
  }
  const LogicalType n = TypeId::BigInt;
  const auto takes = [&](std::initializer_list<LogicalType> wanted) {
    return std::ranges::equal(arguments, wanted);
  };
  switch (*function) {
    using enum WindowFunction;
  case RowNumber:
  case Rank:
  case DenseRank:
    return result == n && takes({});
  case PercentRank:
  case CumeDist:
    return result == TypeId::Double && takes({});
  case Ntile:
    return result == n && takes({n});
  case Lead:
    return takes({result, n, result});
  case NthValue:
  case NthSmallest:
    return takes({result, n});
  case Count:
    return result == n && arguments.size() <= 1;
  case Sum:
    if (!result.isExactNumeric())
      return result == TypeId::Double && takes({result});
    return arguments.size() == 1 && arguments[0].isExactNumeric() &&
           arguments[0].scale == result.scale;
  default:
    return takes({result});
  }
}

} // namespace plait
