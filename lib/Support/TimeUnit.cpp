#include "plait/Support/TimeUnit.h"

#include "plait/Support/TextScanner.h"

namespace plait {

std::optional<TimeUnit> timeUnitNamed(std::string_view name) {
  if (name.empty())
    return std::nullopt;
  // `date_diff` asks for every row, mostly by a unit's first name.
  for (size_t choice = 0; choice < kTimeUnits[0].names.size(); ++choice)
    for (size_t unit = 0; unit < kTimeUnits.size(); ++unit)
      if (equalsIgnoringAsciiCase(name, kTimeUnits[unit].names[choice]))
        return static_cast<TimeUnit>(unit);
  return std::nullopt;
}

} // namespace plait
