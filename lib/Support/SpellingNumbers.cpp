#include "SpellingParts.h"
#include "plait/Support/TextScanner.h"

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>

namespace plait::spelling {
namespace {

constexpr int kLongestInteger = 20;
constexpr int kLongestFloat = 32;

/// The fewest digits that read back as `value`, with an exponent outside
/// [0.0001, `fixedBelow`).
template <typename T>
char *writeFloat(char *out, T value, T fixedBelow) {
  if (std::isnan(value))
    return writeText(out, "NaN");
  if (std::isinf(value))
    return writeText(out, value < 0 ? "-Infinity" : "Infinity");
  const T size = std::abs(value);
  const bool fixed =
      size == 0 || (size >= static_cast<T>(1e-4) && size < fixedBelow);
  return std::to_chars(out, out + kLongestFloat, value,
                       fixed ? std::chars_format::fixed
                             : std::chars_format::scientific)
      .ptr;
}

template <typename T>
std::optional<T> parseWhole(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-"))
    text.remove_prefix(1);
  const char *end = text.data() + text.size();
  T value = 0;
  const auto read = fast_float::from_chars(text.data(), end, value);
  return read && read.ptr == end ? std::optional(value) : std::nullopt;
}

template <typename T>
std::optional<Datum> parseNumber(std::string_view text) {
  const std::optional<T> value = parseWhole<T>(text);
  return value ? std::optional(Datum::of(*value)) : std::nullopt;
}

} // namespace

char *writeDigits(char *out, uint64_t value, int width) {
  char *end = std::to_chars(out, out + kLongestInteger, value).ptr;
  if (end - out >= width)
    return end;
  std::fill(out, std::copy_backward(out, end, out + width), '0');
  return out + width;
}

char *writeInteger(char *out, int64_t value) {
  return std::to_chars(out, out + kLongestInteger, value).ptr;
}

char *writeDecimal(char *out, Int128 unscaled, int scale) {
  auto magnitude = static_cast<UInt128>(unscaled);
  if (unscaled < 0) {
    *out++ = '-';
    magnitude = -magnitude;
  }
  if (magnitude <= UINT64_MAX) {
    out = writeDigits(out, static_cast<uint64_t>(magnitude), scale + 1);
  } else {
    constexpr int kLowDigits = 19;
    const auto split = static_cast<UInt128>(powerOfTen(kLowDigits));
    out = writeDigits(out, static_cast<uint64_t>(magnitude / split),
                      scale + 1 - kLowDigits);
    out =
        writeDigits(out, static_cast<uint64_t>(magnitude % split), kLowDigits);
  }
  if (scale == 0)
    return out;
  std::copy_backward(out - scale, out, out + 1);
  out[-scale] = '.';
  return out + 1;
}

char *writeReal(char *out, float value) { return writeFloat(out, value, 1e6F); }

char *writeDouble(char *out, double value) {
  return writeFloat(out, value, 1e15);
}

std::optional<Datum> parseInteger(TypeId type, std::string_view text) {
  if (type == TypeId::UBigInt)
    return parseNumber<uint64_t>(text);
  const std::optional<int64_t> value = parseWhole<int64_t>(text);
  if (!value || (type != TypeId::BigInt &&
                 !LogicalType(type).range().contains({*value, *value})))
    return std::nullopt;
  return Datum::of(*value);
}

std::optional<Datum> parseDecimal(LogicalType type, std::string_view text) {
  TextScanner in(text);
  const int sign = in.sign();
  const std::string_view whole = in.digits();
  const std::string_view fraction = in.accept('.') ? in.digits() : "";
  std::optional<int32_t> exponent = 0;
  if (!in.atEnd())
    exponent = in.acceptWord("e") ? parseWhole<int32_t>(in.rest())
                                  : std::optional<int32_t>();
  const int64_t written = std::ssize(whole) + std::ssize(fraction);
  if (!exponent || written == 0)
    return std::nullopt;

  const auto digitAt = [&](int64_t i) {
    if (i < 0 || i >= written)
      return 0;
    return (i < std::ssize(whole) ? whole[i] : fraction[i - whole.size()]) -
           '0';
  };
  const int64_t kept = std::ssize(whole) + *exponent + type.scale;
  const Int128 full = powerOfTen(type.precision - 1);
  Int128 value = 0;
  // Zeros stay zero, however large the exponent.
  for (int64_t i = 0; i < kept && (i < written || value != 0); ++i) {
    if (value >= full)
      return std::nullopt;
    value = value * 10 + digitAt(i);
  }
  if (digitAt(kept) >= 5 && ++value == full * 10)
    return std::nullopt;
  return Datum::of(sign < 0 ? -value : value);
}

std::optional<Datum> parseReal(std::string_view text) {
  return parseNumber<float>(text);
}

std::optional<Datum> parseDouble(std::string_view text) {
  return parseNumber<double>(text);
}

} // namespace plait::spelling
