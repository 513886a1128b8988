#pragma once

#include "plait/Support/Calendar.h"

#include <array>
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

struct TimeUnitEntry {
  int64_t micros;
  int64_t months;
  std::array<std::string_view, 5> names;
};

/// In the order of `TimeUnit`.
inline constexpr auto kTimeUnits = std::to_array<TimeUnitEntry>({
    {1, 0, {"microsecond", "microseconds", "us", "usec", "usecs"}},
    {1000, 0, {"millisecond", "milliseconds", "ms", "msec", "msecs"}},
    {calendar::kMicrosPerSecond, 0, {"second", "seconds", "s", "sec", "secs"}},
    {calendar::kMicrosPerMinute, 0, {"minute", "minutes", "m", "min", "mins"}},
    {calendar::kMicrosPerHour, 0, {"hour", "hours", "h", "hr", "hrs"}},
    {calendar::kMicrosPerDay, 0, {"day", "days", "d"}},
    {7 * calendar::kMicrosPerDay, 0, {"week", "weeks", "w"}},
    {0, 1, {"month", "months", "mon", "mons"}},
    {0, 3, {"quarter", "quarters", "qtr"}},
    {0, 12, {"year", "years", "y", "yr", "yrs"}},
    {0, 120, {"decade", "decades", "dec", "decs"}},
    {0, 1200, {"century", "centuries", "c", "cent"}},
    {0, 12'000, {"millennium", "millennia", "millenniums", "mil", "mils"}},
});
static_assert(kTimeUnits.size() ==
              static_cast<size_t>(TimeUnit::Millennium) + 1);

/// Knows plurals and PostgreSQL's abbreviations, in either case.
std::optional<TimeUnit> timeUnitNamed(std::string_view name);

/// A unit's length in microseconds; 0 from `Month` on, whose lengths vary.
constexpr int64_t microsIn(TimeUnit unit) {
  return kTimeUnits[static_cast<size_t>(unit)].micros;
}
/// A unit's length in months; 0 before `Month`.
constexpr int64_t monthsIn(TimeUnit unit) {
  return kTimeUnits[static_cast<size_t>(unit)].months;
}
/// The singular, in lower case.
constexpr std::string_view nameOf(TimeUnit unit) {
  return kTimeUnits[static_cast<size_t>(unit)].names[0];
}

} // namespace plait
