#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace plait::formats {

/// The usual number of a file: a minus or none, then up to 15 digits with at
/// most one decimal mark between them. It is exact as a double, and so is the
/// power of ten that divides it, which makes their quotient correctly rounded.
class ShortNumber {
public:
  /// Reads eight bytes past the start of `text`, whatever its length. Gives
  /// false for anything else, leading zeros included.
  [[gnu::always_inline]] bool scan(std::string_view text, char point) {
    negative = *text.data() == '-';
    const char *first = text.data() + (negative ? 1 : 0);
    const size_t size = text.size() - (negative ? 1 : 0);
    if (size - 1 >= kMostDigits || first[size - 1] == point ||
        (*first == '0' && size > 1 && first[1] != point))
      return false;
    return size <= 8 ? scanWord(first, size, point)
                     : scanBytes({first, size}, point);
  }

  int64_t unscaled() const { return negative ? -digits : digits; }
  /// `text` is what was scanned.
  int wholeDigits(std::string_view text) const {
    return static_cast<int>(text.size() - (negative ? 1 : 0) -
                            (scale > 0 ? scale + 1 : 0));
  }
  double toDouble() const {
    const double size =
        static_cast<double>(digits) / static_cast<double>(kPowersOfTen[scale]);
    return std::bit_cast<double>(std::bit_cast<uint64_t>(size) |
                                 uint64_t{negative} << 63);
  }

  static constexpr size_t kMostDigits = 15;
  static constexpr auto kPowersOfTen = [] {
    std::array<int64_t, 19> powers{1};
    for (size_t i = 1; i < powers.size(); ++i)
      powers[i] = 10 * powers[i - 1];
    return powers;
  }();

  unsigned scale = 0;

private:
  /// Takes all bytes at once, so that no branch depends on the length.
  bool scanWord(const char *text, size_t size, char point) {
    constexpr uint64_t kEach = 0x0101010101010101;
    uint64_t word = 0;
    std::memcpy(&word, text, 8);
    // The last digit goes to the top, and zeros come in before the first.
    word = (word ^ '0' * kEach) << (64 - 8 * size);
    const uint64_t others = word ^ static_cast<uint8_t>(point ^ '0') * kEach;
    const uint64_t marks = (others - kEach) & ~others & 0x80 * kEach;
    const uint64_t through = marks ? marks ^ (marks - 1) : 0;
    scale = marks ? 7 - std::countr_zero(marks) / 8 : 0;
    word = (word & ~through) | (word << 8 & through);
    if (((word + 0x76 * kEach) | word) & 0x80 * kEach)
      return false;
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    digits = static_cast<uint32_t>(word * 10000 + (word >> 32));
    return true;
  }

  bool scanBytes(std::string_view text, char point) {
    digits = scale = 0;
    for (size_t i = 0; i < text.size(); ++i) {
      const auto digit = static_cast<uint8_t>(text[i] - '0');
      if (digit <= 9)
        digits = digits * 10 + digit;
      else if (text[i] == point && scale == 0)
        scale = text.size() - 1 - i;
      else
        return false;
    }
    return true;
  }

  int64_t digits = 0;
  bool negative = false;
};

} // namespace plait::formats
