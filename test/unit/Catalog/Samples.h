#pragma once

#include "plait/Catalog/ConstantContext.h"
#include "plait/Support/Value.h"

#include <cmath>
#include <random>

namespace plait {

/// Draws values of any type, favouring the awkward ones.
class Samples {
public:
  size_t below(size_t count) { return random() % count; }

  template <typename T>
  T oneOf(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  /// Up to `most` of the pieces, joined.
  std::string text(std::initializer_list<const char *> pieces, size_t most) {
    std::string result;
    for (size_t count = below(most + 1); count > 0; --count)
      result += oneOf(pieces);
    return result;
  }

  Value value(LogicalType type) {
    if (type.isString())
      return {string(), type.id};
    if (type.isFloat())
      return {type, type.id == TypeId::Real
                        ? Datum::of(static_cast<float>(number()))
                        : Datum::of(number())};
    if (type.id != TypeId::Interval)
      return {type, Datum::of(integer(type))};
    return {type,
            Datum::of(Interval{static_cast<int32_t>(integer(TypeId::Integer)),
                               static_cast<int32_t>(integer(TypeId::Integer)),
                               static_cast<int64_t>(integer(TypeId::BigInt))})};
  }

private:
  Int128 integer(LogicalType type) {
    const IntegerRange range = type.range();
    const Int128 small = static_cast<int64_t>(below(16)) - 3;
    const Int128 any = static_cast<int64_t>(random()) >> below(64);
    return std::clamp(oneOf({range.min, range.max, small, small, small, any}),
                      range.min, range.max);
  }

  double number() {
    const auto whole = static_cast<double>(integer(TypeId::BigInt));
    return oneOf<double>(
        {whole, whole, whole / 8, NAN, INFINITY, -INFINITY, 1.7e308, 5e-324});
  }

  std::string string() {
    if (below(2) == 0)
      return oneOf({"", "g", "hex", "base64", "week", "century", "second",
                    "%F %T.%f %a %b %j %z", "YYYY-MM-DD FMDay HH12",
                    "2024-02-29", "YQ=="});
    return text({"a", "B", "é", "日", " ", "%", "_", "\\", "(", ")", "*", "1",
                 "\"", "abcdefgh"},
                6);
  }

  std::mt19937_64 random{1};
};

/// A kernel's result as text, or its error.
inline std::string outcomeOf(KernelStatus status, LogicalType type,
                             const Datum &result,
                             const ConstantContext &context) {
  if (status == KernelStatus::Failed)
    return "error: " + context.error();
  return status == KernelStatus::Null ? "NULL" : Value(type, result).str();
}

} // namespace plait
