#pragma once

#include "Kernel.h"

/// Checked constructors of dates, timestamps and intervals.
namespace plait::functions {

template <typename T>
constexpr bool fits(Int128 value) {
  return static_cast<T>(value) == value;
}

inline int64_t dayOf(Date date) { return date.days; }
template <typename Moment>
int64_t dayOf(Moment moment) {
  return moment.day();
}

inline Fallible<Date> checkedDate(KernelContext &context, Int128 days) {
  if (!fits<int32_t>(days))
    return outOfRange(context, "date");
  return Date{static_cast<int32_t>(days)};
}

template <typename Moment>
Fallible<Moment> checkedMoment(KernelContext &context, Int128 ticks) {
  if (!fits<int64_t>(ticks))
    return outOfRange(context, "timestamp");
  return Moment{static_cast<int64_t>(ticks)};
}

inline Fallible<Interval> checkedInterval(KernelContext &context, Int128 months,
                                          Int128 days, Int128 micros) {
  if (!fits<int32_t>(months) || !fits<int32_t>(days) || !fits<int64_t>(micros))
    return outOfRange(context, "interval");
  return Interval{static_cast<int32_t>(months), static_cast<int32_t>(days),
                  static_cast<int64_t>(micros)};
}

/// The nearest integer, ties to even. What is too large for any field of a date
/// or an interval, NaN included, stays too large.
inline Int128 nearestInteger(double value) {
  return __builtin_fabs(value) < 0x1p70
             ? static_cast<Int128>(__builtin_nearbyint(value))
             : Int128{1} << 100;
}

} // namespace plait::functions
