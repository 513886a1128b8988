#pragma once

#include "plait/Support/Datum.h"

namespace plait::storage {

/// As `visitPhysical`, for the integers that fit a SIMD lane.
template <typename Visitor>
decltype(auto) visitLane(PhysicalType type, Visitor &&visitor) {
  return visitPhysical(type, [&]<typename T>() {
    constexpr bool kIsLane = std::is_integral_v<T> && sizeof(T) <= 8;
    using Lane = std::conditional_t<kIsLane, T, int64_t>;
    return visitor.template operator()<Lane>();
  });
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
