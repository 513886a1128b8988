#include "Families.h"

#include <numeric>

namespace plait::functions {
namespace {

template <typename T>
using Unsigned = std::make_unsigned_t<T>;

/// The functions for one width of integer.
template <typename T>
struct Bits {
  static constexpr int kWidth = 8 * sizeof(T);
  static constexpr Text kName = kWidth == 32 ? "integer" : "bigint";

  static T both(T a, T b) { return a & b; }
  static T either(T a, T b) { return a | b; }
  static T differing(T a, T b) { return a ^ b; }
  static T inverse(T a) { return ~a; }
  static T shiftLeft(T a, T count) { return a << (count & (kWidth - 1)); }
  static T shiftRight(T a, T count) { return a >> (count & (kWidth - 1)); }
  static int32_t ones(T a) {
    return std::popcount(static_cast<Unsigned<T>>(a));
  }

  static Unsigned<T> magnitude(T a) {
    return a < 0 ? -static_cast<Unsigned<T>>(a) : a;
  }

  static Fallible<T> gcd(KernelContext &context, T a, T b) {
    const auto divisor = static_cast<T>(std::gcd(magnitude(a), magnitude(b)));
    if (divisor < 0)
      return outOfRange(context, kName);
    return divisor;
  }

  static Fallible<T> lcm(KernelContext &context, T a, T b) {
    T multiple = 0;
    if (a != 0 && __builtin_mul_overflow(
                      magnitude(a) / std::gcd(magnitude(a), magnitude(b)),
                      magnitude(b), &multiple))
      return outOfRange(context, kName);
    return multiple;
  }
};

using Narrow = Bits<int32_t>;
using Wide = Bits<int64_t>;

Fallible<int64_t> factorial(KernelContext &context, int64_t count) {
  if (count < 0)
    return fail(context, {"factorial of a negative number is undefined"});
  int64_t product = 1;
  for (int64_t factor = 2; factor <= count; ++factor)
    if (__builtin_mul_overflow(product, factor, &product))
      return outOfRange(context, Wide::kName);
  return product;
}

constexpr Entry kEntries[] = {
    {.name = "&",
     .kernels = {kernel<&Narrow::both>(), kernel<&Wide::both>()},
     .doc = "Bitwise AND.",
     .example = {"12 & 10", "8"}},
    {.name = "|",
     .kernels = {kernel<&Narrow::either>(), kernel<&Wide::either>()},
     .doc = "Bitwise OR.",
     .example = {"12 | 10", "14"}},
    {.name = "xor",
     .aliases = {"#"},
     .kernels = {kernel<&Narrow::differing>(), kernel<&Wide::differing>()},
     .doc = "Bitwise exclusive OR.",
     .example = {"xor(12, 10)", "6"}},
    {.name = "~",
     .kernels = {kernel<&Narrow::inverse>(), kernel<&Wide::inverse>()},
     .doc = "Bitwise NOT.",
     .example = {"~12", "-13"}},
    {.name = "<<",
     .kernels = {kernel<&Narrow::shiftLeft>(), kernel<&Wide::shiftLeft>()},
     .doc =
         "Shifts left by a count modulo the width. Bits that leave are lost.",
     .example = {"1 << 10", "1024"}},
    {.name = ">>",
     .kernels = {kernel<&Narrow::shiftRight>(), kernel<&Wide::shiftRight>()},
     .doc = "Shifts right by a count modulo the width, keeping the sign.",
     .example = {"-8 >> 1", "-4"}},
    {.name = "bit_count",
     .kernels = {kernel<&Narrow::ones>(), kernel<&Wide::ones>()},
     .range = IntegerRange{0, Wide::kWidth},
     .doc = "How many bits are set.",
     .example = {"bit_count(11)", "3"}},
    {.name = "gcd",
     .kernels = {kernel<&Narrow::gcd>(), kernel<&Wide::gcd>()},
     .doc = "The greatest common divisor.",
     .example = {"gcd(12, -18)", "6"}},
    {.name = "lcm",
     .kernels = {kernel<&Narrow::lcm>(), kernel<&Wide::lcm>()},
     .doc = "The least common multiple.",
     .example = {"lcm(12, 18)", "36"}},
    {.name = "factorial",
     .kernels = {kernel<&factorial>()},
     .doc = "The product of 1 to n, for n up to 20.",
     .example = {"factorial(5)", "120"}},
};

} // namespace

std::span<const Entry> integers() { return kEntries; }

} // namespace plait::functions
