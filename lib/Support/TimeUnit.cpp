#include "plait/Support/TimeUnit.h"

#include "plait/Support/Calendar.h"
#include "plait/Support/TextScanner.h"

#include <array>

namespace plait {
namespace {

using namespace calendar;

struct UnitEntry {
  int64_t micros;
  int64_t months;
  std::array<std::string_view, 5> names;
};

/// In the order of `TimeUnit`.
constexpr auto kUnits = std::to_array<UnitEntry>({
    {1, 0, {"microsecond", "microseconds", "us", "usec", "usecs"}},
    {1000, 0, {"millisecond", "milliseconds", "ms", "msec", "msecs"}},
    {kMicrosPerSecond, 0, {"second", "seconds", "s", "sec", "secs"}},
    {kMicrosPerMinute, 0, {"minute", "minutes", "m", "min", "mins"}},
    {kMicrosPerHour, 0, {"hour", "hours", "h", "hr", "hrs"}},
    {kMicrosPerDay, 0, {"day", "days", "d"}},
    {7 * kMicrosPerDay, 0, {"week", "weeks", "w"}},
    {0, 1, {"month", "months", "mon", "mons"}},
    {0, 3, {"quarter", "quarters", "qtr"}},
    {0, 12, {"year", "years", "y", "yr", "yrs"}},
    {0, 120, {"decade", "decades", "dec", "decs"}},
    {0, 1200, {"century", "centuries", "c", "cent"}},
    {0, 12'000, {"millennium", "millennia", "millenniums", "mil", "mils"}},
});
static_assert(kUnits.size() == static_cast<size_t>(TimeUnit::Millennium) + 1);

} // namespace

std::optional<TimeUnit> timeUnitNamed(std::string_view name) {
  if (name.empty())
    return std::nullopt;
  // `date_trunc` asks for every row, mostly by a unit's first name.
  for (size_t choice = 0; choice < kUnits[0].names.size(); ++choice)
    for (size_t unit = 0; unit < kUnits.size(); ++unit)
      if (equalsIgnoringAsciiCase(name, kUnits[unit].names[choice]))
        return static_cast<TimeUnit>(unit);
  return std::nullopt;
}

int64_t microsIn(TimeUnit unit) {
  return kUnits[static_cast<size_t>(unit)].micros;
}

int64_t monthsIn(TimeUnit unit) {
  return kUnits[static_cast<size_t>(unit)].months;
}

} // namespace plait
