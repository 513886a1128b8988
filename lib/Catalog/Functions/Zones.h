#pragma once

#include "Moments.h"
#include "plait/Support/TimeZone.h"

/// Between instants and what clocks show. Under a session zone other than UTC,
/// the binder calls `name_in_zone`, with the zone last, in place of `name`.
namespace plait::functions {

/// Null, having told the context, if there is no such zone.
const TimeZone *findZone(KernelContext &context, Text name);
/// For generic kernels: throws `Error`.
const TimeZone &zoneNamed(Text name);

inline Int128 toLocal(const TimeZone &zone, int64_t utcMicros) {
  using namespace calendar;
  return Int128{utcMicros} +
         zone.offsetAt(floorDiv(utcMicros, kMicrosPerSecond)) *
             kMicrosPerSecond;
}

inline Int128 toUtc(const TimeZone &zone, int64_t localMicros) {
  using namespace calendar;
  return Int128{localMicros} -
         zone.offsetOfLocal(floorDiv(localMicros, kMicrosPerSecond)) *
             kMicrosPerSecond;
}

Fallible<Timestamp> localIn(KernelContext &context, Text zone, TimestampTz at);
Fallible<TimestampTz> instantIn(KernelContext &context, Text zone,
                                Timestamp local);

/// Months and days move the calendar, and the rest moves the instant.
Fallible<TimestampTz> addInZone(KernelContext &context, TimestampTz at,
                                Interval interval, Text zone);

} // namespace plait::functions
