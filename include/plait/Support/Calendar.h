#pragma once

#include <cstdint>

/// The Gregorian calendar, extended to all years. Days count from 1970-01-01.
/// Years are astronomical: 0 is 1 BC.
namespace plait::calendar {

constexpr int64_t kNanosPerMicro = 1000;
constexpr int64_t kMicrosPerSecond = 1'000'000;
constexpr int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
constexpr int64_t kMicrosPerHour = 60 * kMicrosPerMinute;
constexpr int64_t kMicrosPerDay = 24 * kMicrosPerHour;
constexpr int64_t kNanosPerSecond = kNanosPerMicro * kMicrosPerSecond;
constexpr int64_t kNanosPerDay = kNanosPerMicro * kMicrosPerDay;

/// The calendar repeats every 400 years, which have this many days.
constexpr int64_t kDaysPerEra = 146'097;
/// The conversions count from 0000-03-01, so that a leap day ends its year.
constexpr int64_t kDaysFromMarchOfYearZero = 719'468;

/// Rounds down. `divisor` is positive.
constexpr int64_t floorDiv(int64_t value, int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

constexpr int64_t floorMod(int64_t value, int64_t divisor) {
  const int64_t rest = value % divisor;
  return rest < 0 ? rest + divisor : rest;
}

struct CivilDate {
  int64_t year = 1970;
  int32_t month = 1;
  int32_t day = 1;

  bool operator==(const CivilDate &) const = default;
};

constexpr int32_t daysInMonth(int64_t year, int32_t month) {
  if (month == 2)
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
  return month == 4 || month == 6 || month == 9 || month == 11 ? 30 : 31;
}

constexpr bool isValid(const CivilDate &date) {
  return date.month >= 1 && date.month <= 12 && date.day >= 1 &&
         date.day <= daysInMonth(date.year, date.month);
}

constexpr int64_t daysFromCivil(const CivilDate &date) {
  const int64_t year = date.year - (date.month <= 2 ? 1 : 0);
  const int64_t yearOfEra = floorMod(year, 400);
  const int64_t dayOfYear =
      (153 * ((date.month + 9) % 12) + 2) / 5 + date.day - 1;
  return floorDiv(year, 400) * kDaysPerEra + yearOfEra * 365 + yearOfEra / 4 -
         yearOfEra / 100 + dayOfYear - kDaysFromMarchOfYearZero;
}

/// Holds for twice the range of a DATE.
constexpr CivilDate civilFromDays(int64_t days) {
  // Starting whole eras earlier makes every division unsigned, and so cheaper.
  constexpr int64_t kEras = 1 << 15;
  const auto shifted = static_cast<uint64_t>(days + kDaysFromMarchOfYearZero +
                                             kEras * kDaysPerEra);
  const uint64_t century = (4 * shifted + 3) / kDaysPerEra;
  const auto quarterDays =
      static_cast<uint32_t>((4 * shifted + 3) % kDaysPerEra) | 3;
  const auto year =
      static_cast<int64_t>(100 * century + quarterDays / 1461) - 400 * kEras;
  const uint32_t dayOfYear = quarterDays % 1461 / 4;
  const uint32_t month = (5 * dayOfYear + 2) / 153;
  const bool nextYear = dayOfYear >= 306;
  return {year + (nextYear ? 1 : 0),
          static_cast<int32_t>(nextYear ? month - 9 : month + 3),
          static_cast<int32_t>(dayOfYear - (153 * month + 2) / 5 + 1)};
}

/// From 1 for Monday to 7 for Sunday.
constexpr int32_t isoWeekday(int64_t days) {
  return static_cast<int32_t>(floorMod(days + 3, 7)) + 1;
}

/// From 1 for the first of January.
constexpr int32_t dayOfYear(int64_t days) {
  return static_cast<int32_t>(days - daysFromCivil({civilFromDays(days).year}) +
                              1);
}

/// An ISO week belongs to the year in which its Thursday lies.
constexpr int64_t thursdayOfWeek(int64_t days) {
  return days + 4 - isoWeekday(days);
}

constexpr int32_t isoWeek(int64_t days) {
  return (dayOfYear(thursdayOfWeek(days)) + 6) / 7;
}

/// A day that the new month lacks becomes its last.
constexpr int64_t addMonths(int64_t days, int64_t months) {
  const CivilDate from = civilFromDays(days);
  const int64_t index = from.year * 12 + from.month - 1 + months;
  const int64_t year = floorDiv(index, 12);
  const auto month = static_cast<int32_t>(floorMod(index, 12)) + 1;
  const int32_t last = daysInMonth(year, month);
  return daysFromCivil({year, month, from.day < last ? from.day : last});
}

} // namespace plait::calendar
