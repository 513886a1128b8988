#pragma once

#include "plait/Support/Datum.h"

#include <array>
#include <optional>

/// The ways in which people and spreadsheets write numbers and dates.
namespace plait::formats {

std::string_view trimBlanks(std::string_view text);

/// `NA`, `NULL` and their kin, and the empty text.
bool isNullWord(std::string_view text);

std::optional<bool> scanBoolean(std::string_view text);

/// A number, taken apart.
class NumberLiteral {
public:
  /// Reads a text whose decimal mark is `point`. The other of `.` and `,` may
  /// group thousands. What a number would not preserve, such as the zeros of
  /// `007`, makes it none.
  bool scan(std::string_view text, char point);

  /// In SQL's spelling.
  std::string_view plain() const { return {spelled.data(), length}; }
  bool isWhole() const { return !hasPoint && !isScientific; }
  /// Whether it has digits that no DOUBLE would give back.
  bool exceedsDouble() const;

  int wholeDigits = 0;
  int scale = 0;
  bool hasPoint = false;
  /// Whether it has the mark that could also be a decimal one.
  bool isGrouped = false;
  /// With an exponent, or infinite, or NaN.
  bool isScientific = false;
  /// Negative as accountants write it: `(5)` or `5.00-`.
  bool isAccounting = false;

private:
  static constexpr size_t kLongest = 400;

  std::string_view takeSign(std::string_view text);
  bool takeWhole(std::string_view &text, char point);
  int takeDigits(std::string_view &text);

  std::array<char, kLongest> spelled;
  size_t length = 0;
};

/// A date, perhaps with a time of day.
struct MomentLiteral {
  /// Its day if the day is written before the month, and if after. They are the
  /// same for a spelling that leaves no doubt.
  std::optional<int32_t> dayFirst, monthFirst;
  std::optional<int64_t> nanosOfDay;
  std::optional<int64_t> offsetSeconds;

  bool needsNanos() const { return nanosOfDay.value_or(0) % 1000 != 0; }
  /// Of a DATE or any timestamp; nothing if out of its range.
  std::optional<int64_t> ticks(TypeId type, int32_t day) const;
};

std::optional<MomentLiteral> scanMoment(std::string_view text);

/// The day of exactly `2026-01-31`.
std::optional<int32_t> scanIsoDate(std::string_view text);

/// Microseconds since midnight.
std::optional<int64_t> scanTime(std::string_view text);

/// A format of `strptime`.
class MomentFormat {
public:
  /// Throws `Error` for a format that cannot be read by.
  explicit MomentFormat(std::string format);

  /// Microseconds since 1970.
  std::optional<int64_t> scan(std::string_view text) const;
  /// DATE, TIMESTAMP or TIMESTAMPTZ.
  TypeId type() const;
  bool isDayFirst() const;

private:
  std::string format;
};

} // namespace plait::formats
