#pragma once

#include "plait/Support/Datum.h"
#include "plait/Support/TimeZone.h"

#include <optional>
#include <string_view>

/// The halves of `spell` and `parseDatum`, by family of types. A `write`
/// function fills a buffer of `kLongest` bytes and returns the end of its text.
/// A `parse` function gets a text without blanks around it.
namespace plait::spelling {

constexpr size_t kLongest = 96;

/// At least `width` digits, with leading zeros.
char *writeDigits(char *out, uint64_t value, int width = 1);
char *writeInteger(char *out, int64_t value);
char *writeDecimal(char *out, Int128 unscaled, int scale);
char *writeReal(char *out, float value);
char *writeDouble(char *out, double value);
/// `hh:mm:ss[.fff]` from units of 10^-`places` seconds; hours may pass 24.
char *writeClock(char *out, uint64_t ticks, int places);
/// A DATE or any timestamp.
char *writeMoment(char *out, TypeId type, int64_t value, const TimeZone *zone);
char *writeInterval(char *out, const Interval &value);
void spellNested(LogicalType type, const Datum &datum, std::string &out,
                 const TimeZone *zone);

inline char *writeText(char *out, std::string_view text) {
  return std::copy(text.begin(), text.end(), out);
}

std::optional<Datum> parseInteger(TypeId type, std::string_view text);
std::optional<Datum> parseDecimal(LogicalType type, std::string_view text);
std::optional<Datum> parseReal(std::string_view text);
std::optional<Datum> parseDouble(std::string_view text);
std::optional<Datum> parseTime(std::string_view text);
std::optional<Datum> parseMoment(TypeId type, std::string_view text,
                                 const TimeZone *zone);
std::optional<Datum> parseInterval(std::string_view text);

template <typename T>
bool fits(Int128 value) {
  return static_cast<T>(value) == value;
}

template <typename T>
std::optional<Datum> datumIfFits(Int128 value) {
  return fits<T>(value) ? std::optional(Datum::of(value)) : std::nullopt;
}

} // namespace plait::spelling
