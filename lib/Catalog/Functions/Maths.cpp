#include "Families.h"

#include <cmath>
#include <numbers>

namespace plait::functions {
namespace {

using std::numbers::pi;

/// PostgreSQL refuses a result that a double cannot tell from infinity or zero,
/// unless it truly is that.
Fallible<double> checked(KernelContext &context, double result,
                         bool mayBeInfinite, bool mayBeZero) {
  if (std::isinf(result) && !mayBeInfinite)
    return fail(context, {"value out of range: overflow"});
  if (result == 0 && !mayBeZero)
    return fail(context, {"value out of range: underflow"});
  return result;
}

Fallible<double> power(KernelContext &context, double base, double exponent) {
  if (base == 0 && exponent < 0)
    return fail(context, {"zero raised to a negative power is undefined"});
  if (base < 0 && !std::isnan(exponent) && std::floor(exponent) != exponent)
    return fail(context, {"a negative number raised to a non-integer power "
                          "yields a complex result"});
  const bool infinite = std::isinf(base) || std::isinf(exponent);
  return checked(context, std::pow(base, exponent), infinite,
                 infinite || base == 0);
}

Fallible<double> squareRoot(KernelContext &context, double x) {
  if (x < 0)
    return fail(context, {"cannot take square root of a negative number"});
  return std::sqrt(x);
}

Fallible<double> exponential(KernelContext &context, double x) {
  return checked(context, std::exp(x), std::isinf(x), std::isinf(x));
}

template <double (*Log)(double)>
Fallible<double> logarithm(KernelContext &context, double x) {
  if (x <= 0)
    return fail(context, {"cannot take logarithm of ",
                          x == 0 ? "zero" : "a negative number"});
  return Log(x);
}

Fallible<double> logarithmToBase(KernelContext &context, double base,
                                 double x) {
  const auto divisor = logarithm<std::log2>(context, base).value;
  const auto dividend =
      divisor ? logarithm<std::log2>(context, x).value : std::nullopt;
  if (!divisor || !dividend)
    return Failure();
  if (*divisor == 0)
    return fail(context, {"division by zero"});
  // The quotient can miss a whole power by a rounding error.
  const double quotient = *dividend / *divisor;
  const double whole = std::round(quotient);
  return std::pow(base, whole) == x && std::isfinite(x) ? whole : quotient;
}

double nextAfter(double x, double toward) { return std::nextafter(x, toward); }

/// For a function that is defined everywhere.
template <double (*Fn)(double)>
double total(double x) {
  return Fn(x);
}

/// For a function that gives NaN outside its domain.
template <double (*Fn)(double)>
Fallible<double> partial(KernelContext &context, double x) {
  const double result = Fn(x);
  if (std::isnan(result) && !std::isnan(x))
    return fail(context, {"input is out of range"});
  return result;
}

/// For a function that also outgrows a double, or has poles.
template <double (*Fn)(double)>
Fallible<double> steep(KernelContext &context, double x) {
  const std::optional<double> result = partial<Fn>(context, x).value;
  return result ? checked(context, *result, std::isinf(x), true) : Failure();
}

double cotangent(double x) { return 1 / std::tan(x); }
double angleOf(double y, double x) { return std::atan2(y, x); }
double constantPi() { return pi; }
double toDegrees(double x) { return x / (pi / 180); }
double toRadians(double x) { return x * (pi / 180); }
double logGamma(double x) {
  // `std::lgamma` writes the sign to a global, which threads would race for.
  int sign = 0;
  return lgamma_r(x, &sign);
}

bool isNan(double x) { return std::isnan(x); }
bool isInfinite(double x) { return std::isinf(x); }
bool isFinite(double x) { return std::isfinite(x); }

Fallible<int64_t> widthBucket(KernelContext &context, double x, double from,
                              double to, int64_t count) {
  if (count <= 0 || count == INT64_MAX)
    return outOfRange(context, "count of buckets");
  if (std::isnan(x) || !std::isfinite(from) || !std::isfinite(to) || from == to)
    return fail(context, {"width_bucket needs a number and two different, "
                          "finite bounds"});
  if (from < to ? x < from : x > from)
    return 0;
  if (from < to ? x >= to : x <= to)
    return count + 1;
  const double share = std::isinf(to - from)
                           ? (x / 2 - from / 2) / (to / 2 - from / 2)
                           : (x - from) / (to - from);
  const auto before = static_cast<uint64_t>(static_cast<double>(count) * share);
  return static_cast<int64_t>(std::min<uint64_t>(before + 1, count));
}

constexpr Entry kEntries[] = {
    {.name = "power",
     .aliases = {"pow"},
     .kernels = {kernel<&power>()},
     .doc = "The first number to the power of the second.",
     .example = {"power(2, 10)", "1024"}},
    {.name = "sqrt",
     .kernels = {kernel<&squareRoot>()},
     .doc = "The square root.",
     .example = {"sqrt(2.25)", "1.5"}},
    {.name = "cbrt",
     .kernels = {kernel<&total<std::cbrt>>()},
     .doc = "The cube root.",
     .example = {"cbrt(-8)", "-2"}},
    {.name = "nextafter",
     .kernels = {kernel<&nextAfter>()},
     .doc = "The DOUBLE next to x, in the direction of y.",
     .example = {"nextafter(1, 2)", "1.0000000000000002"}},
    {.name = "exp",
     .kernels = {kernel<&exponential>()},
     .doc = "e to the given power.",
     .example = {"exp(0)", "1"}},
    {.name = "ln",
     .kernels = {kernel<&logarithm<std::log>>()},
     .doc = "The natural logarithm.",
     .example = {"ln(2)", "0.6931471805599453"}},
    {.name = "log10",
     .aliases = {"log"},
     .kernels = {kernel<&logarithm<std::log10>>()},
     .doc = "The logarithm to base 10.",
     .example = {"log10(1000)", "3"}},
    {.name = "log2",
     .kernels = {kernel<&logarithm<std::log2>>()},
     .doc = "The logarithm to base 2.",
     .example = {"log2(1024)", "10"}},
    {.name = "log",
     .kernels = {kernel<&logarithmToBase>()},
     .doc = "The logarithm of the second number, to the first as base.",
     .example = {"log(5, 125)", "3"}},
    {.name = "pi",
     .kernels = {kernel<&constantPi>()},
     .doc = "The constant π.",
     .example = {"pi()", "3.141592653589793"}},
    {.name = "degrees",
     .kernels = {kernel<&steep<toDegrees>>()},
     .doc = "Radians as degrees.",
     .example = {"degrees(pi())", "180"}},
    {.name = "radians",
     .kernels = {kernel<&toRadians>()},
     .doc = "Degrees as radians.",
     .example = {"radians(180)", "3.141592653589793"}},
    {.name = "sin",
     .kernels = {kernel<&partial<std::sin>>()},
     .doc = "The sine of an angle in radians.",
     .example = {"sin(pi() / 2)", "1"}},
    {.name = "cos",
     .kernels = {kernel<&partial<std::cos>>()},
     .doc = "The cosine.",
     .example = {"cos(pi())", "-1"}},
    {.name = "tan",
     .kernels = {kernel<&partial<std::tan>>()},
     .doc = "The tangent.",
     .example = {"round(tan(1), 4)", "1.5574"}},
    {.name = "cot",
     .kernels = {kernel<&partial<cotangent>>()},
     .doc = "The cotangent.",
     .example = {"round(cot(1), 4)", "0.6421"}},
    {.name = "asin",
     .kernels = {kernel<&partial<std::asin>>()},
     .doc = "The inverse sine, in radians.",
     .example = {"degrees(asin(1))", "90"}},
    {.name = "acos",
     .kernels = {kernel<&partial<std::acos>>()},
     .doc = "The inverse cosine.",
     .example = {"degrees(acos(-1))", "180"}},
    {.name = "atan",
     .kernels = {kernel<&total<std::atan>>()},
     .doc = "The inverse tangent.",
     .example = {"degrees(atan(1))", "45"}},
    {.name = "atan2",
     .kernels = {kernel<&angleOf>()},
     .doc = "The angle of a point, given y and then x.",
     .example = {"degrees(atan2(1, -1))", "135"}},
    {.name = "sinh",
     .kernels = {kernel<&total<std::sinh>>()},
     .doc = "The hyperbolic sine.",
     .example = {"round(sinh(1), 4)", "1.1752"}},
    {.name = "cosh",
     .kernels = {kernel<&total<std::cosh>>()},
     .doc = "The hyperbolic cosine.",
     .example = {"round(cosh(1), 4)", "1.5431"}},
    {.name = "tanh",
     .kernels = {kernel<&total<std::tanh>>()},
     .doc = "The hyperbolic tangent.",
     .example = {"round(tanh(1), 4)", "0.7616"}},
    {.name = "asinh",
     .kernels = {kernel<&total<std::asinh>>()},
     .doc = "The inverse hyperbolic sine.",
     .example = {"round(asinh(1), 4)", "0.8814"}},
    {.name = "acosh",
     .kernels = {kernel<&partial<std::acosh>>()},
     .doc = "The inverse hyperbolic cosine.",
     .example = {"round(acosh(2), 4)", "1.317"}},
    {.name = "atanh",
     .kernels = {kernel<&partial<std::atanh>>()},
     .doc = "The inverse hyperbolic tangent.",
     .example = {"round(atanh(0.5), 4)", "0.5493"}},
    {.name = "erf",
     .kernels = {kernel<&total<std::erf>>()},
     .doc = "The error function.",
     .example = {"round(erf(1), 4)", "0.8427"}},
    {.name = "erfc",
     .kernels = {kernel<&total<std::erfc>>()},
     .doc = "1 minus the error function.",
     .example = {"round(erfc(1), 4)", "0.1573"}},
    {.name = "gamma",
     .kernels = {kernel<&steep<std::tgamma>>()},
     .doc = "The gamma function.",
     .example = {"gamma(5)", "24"}},
    {.name = "lgamma",
     .kernels = {kernel<&steep<logGamma>>()},
     .doc = "The natural logarithm of the gamma function's absolute value.",
     .example = {"round(lgamma(100), 4)", "359.1342"}},
    {.name = "isnan",
     .kernels = {kernel<&isNan>()},
     .doc = "Whether a number is NaN.",
     .example = {"isnan('NaN'::DOUBLE)", "true"}},
    {.name = "isinf",
     .kernels = {kernel<&isInfinite>()},
     .doc = "Whether a number is infinite.",
     .example = {"isinf('-Infinity'::DOUBLE)", "true"}},
    {.name = "isfinite",
     .kernels = {kernel<&isFinite>()},
     .doc = "Whether a number is neither infinite nor NaN.",
     .example = {"isfinite('NaN'::DOUBLE)", "false"}},
    {.name = "width_bucket",
     .kernels = {kernel<&widthBucket>()},
     .doc = "Which of n equal buckets between two bounds holds a number; 0 "
            "before the first bound, n + 1 from the second on.",
     .example = {"width_bucket(35, 0, 100, 10)", "4"}},
};

} // namespace

std::span<const Entry> maths() { return kEntries; }

} // namespace plait::functions
