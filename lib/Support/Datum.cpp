#include "plait/Support/Datum.h"

#include <cmath>

namespace plait {

Datum Datum::load(PhysicalType type, const void *values, size_t row) {
  return visitPhysical(type, [&]<typename T>() {
    T value;
    std::memcpy(static_cast<void *>(&value),
                static_cast<const char *>(values) + row * sizeof(T), sizeof(T));
    return of(value);
  });
}

void Datum::store(PhysicalType type, void *values, size_t row) const {
  visitPhysical(type, [&]<typename T>() {
    const T value = as<T>();
    std::memcpy(static_cast<char *>(values) + row * sizeof(T), &value,
                sizeof(T));
  });
}

std::weak_ordering compare(PhysicalType type, const Datum &a, const Datum &b) {
  if (isInteger(type))
    return a.as<Int128>() <=> b.as<Int128>();
  if (type == PhysicalType::String)
    return a.text() <=> b.text();
  if (type == PhysicalType::Interval)
    return a.as<Interval>().span() <=> b.as<Interval>().span();
  const auto x = a.as<double>();
  const auto y = b.as<double>();
  if (std::isnan(x) || std::isnan(y))
    return std::isnan(x) <=> std::isnan(y);
  return std::weak_order(x, y);
}

} // namespace plait
