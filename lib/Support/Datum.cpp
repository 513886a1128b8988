#include "plait/Support/Datum.h"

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

} // namespace plait
