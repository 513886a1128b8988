#pragma once

#include "plait/Catalog/Function.h"

namespace plait {

class TimeZone;

/// Whether SQL can cast `from` to `to` at all.
bool canCast(LogicalType from, LogicalType to);

/// Whether some value of `from` has no counterpart in `to`.
bool castMayFail(LogicalType from, LogicalType to);

/// Whether each value of `from` is, byte for byte, its counterpart in `to`.
/// `canCast` must hold.
bool castKeepsBytes(LogicalType from, LogicalType to);

/// Whether a decimal's digits and its power of ten are both exact as doubles,
/// so that one division gives the nearest double.
inline bool dividesExactly(IntegerRange digits, int scale) {
  constexpr Int128 kMostDigits = Int128{1} << 53;
  constexpr int kMostScale = 22;
  return scale <= kMostScale &&
         IntegerRange{-kMostDigits, kMostDigits}.contains(digits);
}

/// Casts a value that is not NULL, as PostgreSQL does. Gives `Done` or
/// `Failed`, the latter with a message that shows the value. Without a `zone`,
/// a TIMESTAMPTZ converts in UTC.
KernelStatus castDatum(KernelContext &context, LogicalType from, LogicalType to,
                       const Datum &value, Datum &result,
                       const TimeZone *zone = nullptr) noexcept;

} // namespace plait
