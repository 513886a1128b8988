#pragma once

#include "Kernel.h"

/// The two languages of date formats, read into one form: C's `%Y-%m-%d` and
/// PostgreSQL's `YYYY-MM-DD`.
namespace plait::functions {

enum class FormatSyntax : uint8_t { Percent, Template };

enum class FormatField : uint8_t {
  Literal,
  Year,
  YearOfCentury,
  IsoYear,
  Quarter,
  Month,
  MonthName,
  IsoWeek,
  Day,
  DayOfYear,
  DayName,
  WeekdayFromZero, ///< From Sunday, as is the next.
  WeekdayFromOne,
  IsoWeekday,
  Hour,
  Hour12,
  Meridiem,
  Minute,
  Second,
  Fraction,
  Offset,
  ZoneName,
  Unsupported,
};

struct FormatPiece {
  FormatField field = FormatField::Literal;
  /// The digits of a number, or the letters of a name; 0 for all it has.
  int width = 0;
  /// As the format spells it; for a literal, what it stands for.
  Text text;
  bool padded = true;
};

/// Cuts a format into pieces.
class FormatReader {
public:
  FormatReader(FormatSyntax syntax, Text format)
      : syntax(syntax), format(format) {}

  std::optional<FormatPiece> next();

private:
  FormatPiece nextPercent();
  FormatPiece nextTemplate();

  FormatSyntax syntax;
  Text format;
  /// The rest of a shorthand such as `%F`, to be read before `format`.
  Text expansion;
  bool quoted = false;
};

Failure unsupportedPiece(KernelContext &context, const FormatPiece &piece);

constexpr std::array<Text, 12> kMonthNames = {
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December"};
constexpr std::array<Text, 7> kDayNames = {"Monday",   "Tuesday", "Wednesday",
                                           "Thursday", "Friday",  "Saturday",
                                           "Sunday"};

} // namespace plait::functions
