#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace plait {

/// From the shortest to the longest.
enum class TimeUnit : uint8_t {
  Microsecond,
  Millisecond,
  Second,
  Minute,
  Hour,
  Day,
  Week,
  Month,
  Quarter,
  Year,
  Decade,
  Century,
  Millennium,
};

/// Knows plurals and PostgreSQL's abbreviations, in either case.
std::optional<TimeUnit> timeUnitNamed(std::string_view name);

/// A unit's length in microseconds; 0 from `Month` on, whose lengths vary.
int64_t microsIn(TimeUnit unit);
/// A unit's length in months; 0 before `Month`.
int64_t monthsIn(TimeUnit unit);

} // namespace plait
