#pragma once

#include "plait/Support/Datum.h"

namespace plait::storage {

/// As `visitPhysical`, for the integers that fit a SIMD lane.
template <typename Visitor>
decltype(auto) visitLane(PhysicalType type, Visitor &&visitor) {
  switch (type) {
  case PhysicalType::Int8:
    return visitor.template operator()<int8_t>();
  case PhysicalType::Int16:
    return visitor.template operator()<int16_t>();
  case PhysicalType::Int32:
    return visitor.template operator()<int32_t>();
  default:
    return visitor.template operator()<int64_t>();
  }
}

/// The same for every integer type.
template <typename Visitor>
void visitInteger(PhysicalType type, const Visitor &visitor) {
  if (type == PhysicalType::Int128)
    visitor.template operator()<Int128>();
  else
    visitLane(type, visitor);
}

/// Every value of an integer type that fits a lane.
inline IntegerRange laneRange(PhysicalType type) {
  const Int128 half = Int128{1} << (8 * byteWidth(type) - 1);
  return {-half, half - 1};
}

/// `max - min`, which a signed integer may not hold.
inline UInt128 widthOf(const IntegerRange &range) {
  return static_cast<UInt128>(range.max) - static_cast<UInt128>(range.min);
}

} // namespace plait::storage
