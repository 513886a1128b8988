#include "Families.h"

#include <cmath>

namespace plait::functions {
namespace {

double absolute(double x) { return std::abs(x); }
double sign(double x) { return (x > 0 ? 1 : 0) - (x < 0 ? 1 : 0); }
double roundDown(double x) { return std::floor(x); }
double roundUp(double x) { return std::ceil(x); }
double roundToZero(double x) { return std::trunc(x); }
double roundToNearest(double x) { return std::round(x); }
double roundToEven(double x) { return std::nearbyint(x); }

template <double (*Round)(double)>
Fallible<double> toDigits(KernelContext &context, double x, int64_t digits) {
  const double unit = std::pow(10.0, std::abs(static_cast<double>(digits)));
  const double scaled = digits < 0 ? x / unit : x * unit;
  // A double this large has no fraction left to round.
  if (!(std::abs(scaled) < 0x1p52))
    return x;
  const double whole = Round(scaled);
  if (whole == 0)
    return whole;
  const double rounded = digits < 0 ? whole * unit : whole / unit;
  if (std::isinf(rounded))
    return outOfRange(context, "value");
  return rounded;
}

/// 0.29 * 100 is a little under 29, yet 0.29 has only two decimals.
Fallible<double> truncToDigits(KernelContext &context, double x,
                               int64_t digits) {
  if (digits > 0 && toDigits<roundToNearest>(context, x, digits).value == x)
    return x;
  return toDigits<roundToZero>(context, x, digits);
}

constexpr Entry kEntries[] = {
    {.name = "abs",
     .kernels = {kernel<&absolute>()},
     .doc = "The absolute value.",
     .example = {"abs(-2.5::DOUBLE)", "2.5"}},
    {.name = "sign",
     .kernels = {kernel<&sign>()},
     .doc = "-1, 0 or 1.",
     .example = {"sign(-2.5::DOUBLE)", "-1"}},
    {.name = "floor",
     .kernels = {kernel<&roundDown>()},
     .doc = "Rounds down.",
     .example = {"floor(-2.5::DOUBLE)", "-3"}},
    {.name = "ceil",
     .aliases = {"ceiling"},
     .kernels = {kernel<&roundUp>()},
     .doc = "Rounds up.",
     .example = {"ceil(2.1::DOUBLE)", "3"}},
    {.name = "trunc",
     .kernels = {kernel<&roundToZero>(), kernel<&truncToDigits>()},
     .doc = "Rounds towards zero, to a whole number or to so many decimals.",
     .example = {"trunc(2.789::DOUBLE, 1)", "2.7"}},
    {.name = "round",
     .kernels = {kernel<&roundToNearest>(),
                 kernel<&toDigits<roundToNearest>>()},
     .doc = "Rounds half away from zero, to a whole number or to so many "
            "decimals.",
     .example = {"round(0.125::DOUBLE, 2)", "0.13"}},
    {.name = "round_even",
     .kernels = {kernel<&roundToEven>(), kernel<&toDigits<roundToEven>>()},
     .doc = "Rounds half to even, to a whole number or to so many decimals.",
     .example = {"round_even(0.125::DOUBLE, 2)", "0.12"}},
};

} // namespace

std::span<const Entry> rounding() { return kEntries; }

} // namespace plait::functions
