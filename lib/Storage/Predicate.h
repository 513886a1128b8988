#pragma once

#include "plait/Catalog/Scan.h"
#include "plait/Storage/Slice.h"

namespace plait::storage {

/// How many of some rows pass a test.
enum class Verdict : uint8_t { None, Some, All };

constexpr Verdict invertIf(bool negated, Verdict verdict) {
  if (!negated || verdict == Verdict::Some)
    return verdict;
  return verdict == Verdict::All ? Verdict::None : Verdict::All;
}

/// A filter's test of values that are not NULL, made ready once per scan.
class Predicate {
public:
  virtual ~Predicate() = default;

  /// Drops the selected rows that fail. Looks at neither the slice's NULLs nor
  /// its dictionary.
  virtual void refine(const Slice &slice, Selection &selection) const = 0;
  /// Judges all values from `min` to `max` at once; `Some` is always safe.
  virtual Verdict judge(const Datum &min, const Datum &max) const = 0;
  /// The time per row, where 1 is that of comparing a narrow integer.
  virtual double cost() const = 0;
};

/// Null for a `NullFilter`, which no value passes. The filter must outlive it.
std::unique_ptr<const Predicate> compilePredicate(const ScanFilter &filter,
                                                  PhysicalType type);

} // namespace plait::storage
