#include "plait/Support/Hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cmath>

uint64_t plait::hashBytes(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

uint64_t plait::hashDatum(PhysicalType type, const Datum &value) {
  if (type == PhysicalType::String)
    return hashBytes(value.text());
  Datum canonical = value;
  if (type == PhysicalType::Interval) {
    canonical = Datum::of(value.as<Interval>().span());
  } else if (!isInteger(type)) {
    // Adding zero turns -0 into 0.
    const auto real = value.as<double>();
    canonical = Datum::of(std::isnan(real) ? double{NAN} : real + 0.0);
  }
  return XXH3_64bits(&canonical, sizeof canonical);
}
