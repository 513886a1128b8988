#pragma once

#include "plait/Support/Datum.h"

#include <bit>
#include <cmath>
#include <concepts>

/// Spells values as sequences of 64-bit words that sort as the values do.
namespace plait::runtime::words {

constexpr uint64_t kSignBit = uint64_t{1} << 63;
/// A string's word has this many of its bytes, then how many are left.
constexpr size_t kBytesPerWord = 7;

inline uint64_t at(int64_t value, size_t) {
  return static_cast<uint64_t>(value) ^ kSignBit;
}

inline uint64_t at(Int128 value, size_t index) {
  return index == 0 ? at(static_cast<int64_t>(value >> 64), 0)
                    : static_cast<uint64_t>(value);
}

inline uint64_t at(const Interval &value, size_t index) {
  return at(value.span(), index);
}

inline uint64_t at(double value, size_t) {
  if (std::isnan(value))
    return UINT64_MAX;
  // Adding zero turns -0 into 0.
  const auto bits = std::bit_cast<uint64_t>(value + 0.0);
  return bits & kSignBit ? ~bits : bits | kSignBit;
}

inline uint64_t at(const StringView &value, size_t index) {
  const size_t skipped = index * kBytesPerWord;
  const size_t left = value.size() - skipped;
  const char *bytes = value.data() + skipped;
  uint64_t word = 0;
  if (left > kBytesPerWord || (index == 0 && value.isInline()))
    std::memcpy(&word, bytes, sizeof word);
  else
    std::memcpy(&word, bytes, left);
  return (__builtin_bswap64(word) & ~uint64_t{0xFF}) |
         std::min(left, kBytesPerWord + 1);
}

/// Whether the values that have `word` at `index` have a further word.
inline bool goesOn(PhysicalType type, size_t index, uint64_t word) {
  if (type == PhysicalType::String)
    return (word & 0xFF) > kBytesPerWord;
  return byteWidth(type) > sizeof word && index == 0;
}

/// The type whose overload of `at` serves a `T`.
template <typename T>
using Widened = std::conditional_t<
    std::floating_point<T>, double,
    std::conditional_t<(sizeof(T) < sizeof(int64_t)), int64_t, T>>;

} // namespace plait::runtime::words
