#include "SpellingParts.h"
#include "plait/Support/Calendar.h"
#include "plait/Support/TextScanner.h"
#include "plait/Support/TimeUnit.h"

#include <cmath>

namespace plait::spelling {
namespace {

using namespace calendar;

/// A signed number, its whole part kept exact.
struct Quantity {
  int sign = 1;
  int64_t whole = 0;
  double fraction = 0;
};

std::optional<Quantity> readQuantity(TextScanner &in) {
  constexpr int kMostDigits = 18;
  Quantity quantity{.sign = in.sign()};
  in.blanks();
  const std::optional<int64_t> whole = in.number(1, kMostDigits);
  quantity.whole = whole.value_or(0);
  const bool point = in.accept('.');
  const bool more = isAsciiDigit(in.peek());
  if (point ? !whole && !more : !whole || more)
    return std::nullopt;
  quantity.fraction = static_cast<double>(in.fraction(kMostDigits)) / 1e18;
  return quantity;
}

/// Sums an interval's fields in integers too wide to overflow.
class IntervalSum {
public:
  /// A fraction spills into the smaller parts. Refuses a unit seen before.
  bool add(const Quantity &quantity, TimeUnit unit) {
    const unsigned bit = 1U << static_cast<int>(unit);
    if (seen & bit)
      return false;
    seen |= bit;
    const Int128 whole = Int128{quantity.sign} * quantity.whole;
    const double fraction = quantity.sign * quantity.fraction;
    if (unit > TimeUnit::Month) {
      months += whole * monthsIn(unit) + scaled(fraction, monthsIn(unit));
    } else if (unit == TimeUnit::Month) {
      months += whole;
      addDays(fraction * Interval::kDaysPerMonth);
    } else if (unit >= TimeUnit::Day) {
      const int64_t length = microsIn(unit) / kMicrosPerDay;
      days += whole * length;
      addDays(fraction * static_cast<double>(length));
    } else {
      micros += whole * microsIn(unit) + scaled(fraction, microsIn(unit));
    }
    return true;
  }

  bool empty() const { return seen == 0; }

  std::optional<Datum> finish(int sign) const {
    if (empty() || !fits<int32_t>(sign * months) ||
        !fits<int32_t>(sign * days) || !fits<int64_t>(sign * micros))
      return std::nullopt;
    return Datum::of(Interval{static_cast<int32_t>(sign * months),
                              static_cast<int32_t>(sign * days),
                              static_cast<int64_t>(sign * micros)});
  }

private:
  static int64_t scaled(double fraction, int64_t unit) {
    return std::llrint(fraction * static_cast<double>(unit));
  }

  void addDays(double count) {
    days += static_cast<int64_t>(count);
    micros += scaled(count - std::trunc(count), kMicrosPerDay);
  }

  Int128 months = 0;
  Int128 days = 0;
  Int128 micros = 0;
  unsigned seen = 0;
};

/// The rest of `h:m[:s]`, or of `m:s.f`, after the first colon.
bool readClock(TextScanner &in, const Quantity &first, IntervalSum &sum) {
  const auto readPart = [&]() -> std::optional<Quantity> {
    std::optional<Quantity> part =
        isAsciiDigit(in.peek()) ? readQuantity(in) : std::nullopt;
    if (!part || part->whole > 59)
      return std::nullopt;
    part->sign = first.sign;
    return part;
  };
  const std::optional<Quantity> second = readPart();
  if (!second || first.fraction != 0)
    return false;
  if (second->fraction != 0)
    return sum.add(first, TimeUnit::Minute) &&
           sum.add(*second, TimeUnit::Second);
  const std::optional<Quantity> third =
      in.accept(':') ? readPart() : Quantity();
  return third && sum.add(first, TimeUnit::Hour) &&
         sum.add(*second, TimeUnit::Minute) &&
         sum.add(*third, TimeUnit::Second);
}

/// `3 days`, `04:05:06`, `1-2` for years and months, or a bare number.
bool readField(TextScanner &in, IntervalSum &sum) {
  const std::optional<Quantity> quantity = readQuantity(in);
  if (!quantity)
    return false;
  if (in.accept(':'))
    return readClock(in, *quantity, sum);
  if (in.accept('-')) {
    const std::optional<int64_t> months = in.number(1, 2);
    return months && *months < 12 && quantity->fraction == 0 &&
           sum.add(*quantity, TimeUnit::Year) &&
           sum.add({quantity->sign, *months}, TimeUnit::Month);
  }
  in.blanks();
  if (isAsciiLetter(in.peek())) {
    const std::optional<TimeUnit> unit = timeUnitNamed(in.letters());
    return unit && sum.add(*quantity, *unit);
  }
  // A bare number counts seconds at the end, and days before a time.
  if (in.atEnd())
    return sum.add(*quantity, TimeUnit::Second);
  TextScanner ahead = in;
  return readQuantity(ahead) && ahead.accept(':') &&
         sum.add(*quantity, TimeUnit::Day);
}

/// ISO 8601's `P1Y2M3DT4H5M6S`, after the `P`.
std::optional<Datum> readIsoInterval(TextScanner &in) {
  IntervalSum sum;
  bool inTime = false;
  while (!in.atEnd()) {
    inTime = inTime || in.accept('T');
    const std::optional<Quantity> quantity = readQuantity(in);
    const char letter = in.peek();
    const std::string_view allowed = inTime ? "HMS" : "YMWD";
    if (!quantity || allowed.find(letter) == std::string_view::npos)
      return std::nullopt;
    in.accept(letter);
    const std::optional<TimeUnit> unit = letter == 'M' && !inTime
                                             ? TimeUnit::Month
                                             : timeUnitNamed({&letter, 1});
    if (!unit || !sum.add(*quantity, *unit))
      return std::nullopt;
  }
  return sum.finish(1);
}

} // namespace

char *writeInterval(char *out, const Interval &value) {
  const char *const start = out;
  bool afterNegative = false;
  const auto writeSign = [&](int64_t count) {
    if (out != start)
      *out++ = ' ';
    if (count < 0 || afterNegative)
      *out++ = count < 0 ? '-' : '+';
    afterNegative = count < 0;
    return count < 0 ? -static_cast<uint64_t>(count)
                     : static_cast<uint64_t>(count);
  };
  const auto writePart = [&](int64_t count, std::string_view unit) {
    if (count == 0)
      return;
    const uint64_t magnitude = writeSign(count);
    out = writeText(writeDigits(out, magnitude), unit);
    if (count != 1)
      *out++ = 's';
  };
  writePart(value.months / 12, " year");
  writePart(value.months % 12, " mon");
  writePart(value.days, " day");
  if (value.micros == 0 && out != start)
    return out;
  const uint64_t micros = writeSign(value.micros);
  return writeClock(out, micros, 6);
}

std::optional<Datum> parseInterval(std::string_view text) {
  TextScanner in(text);
  if (in.accept('P'))
    return readIsoInterval(in);
  IntervalSum sum;
  in.accept('@');
  for (in.blanks(); !in.atEnd(); in.blanks()) {
    if (in.acceptWord("ago"))
      return in.atEnd() ? sum.finish(-1) : std::nullopt;
    if (!readField(in, sum))
      return std::nullopt;
    in.accept(',');
  }
  return sum.finish(1);
}

} // namespace plait::spelling
