#pragma once

#include "Predicate.h"

namespace plait::storage {

/// Keeps the rows whose integer lies in one of `ranges`, which are sorted and
/// disjoint; or, if `negated`, in none.
void keepRanges(std::span<const IntegerRange> ranges, bool negated,
                const Slice &slice, Selection &selection);

/// What every filter on integers becomes, and so does one on a dictionary: a
/// few ranges, or else a bitmap.
class IntegerSet final : public Predicate {
public:
  explicit IntegerSet(const RangeFilter &filter);
  explicit IntegerSet(const SetFilter &filter);
  explicit IntegerSet(const KeyFilter &filter);
  /// The positions of the entries that pass `predicate`.
  IntegerSet(const Dictionary &dictionary, const Predicate &predicate);
  IntegerSet(const IntegerSet &) = delete;
  IntegerSet &operator=(const IntegerSet &) = delete;

  void refine(const Slice &slice, Selection &selection) const override;
  Verdict judge(const Datum &min, const Datum &max) const override;
  double cost() const override;

private:
  /// Adds a value that is no less than any so far.
  void add(Int128 value);
  void useBitmapIfFaster();
  void keepMembers(const Slice &slice, Selection &selection) const;

  /// With a bitmap, the one range that it covers.
  std::vector<IntegerRange> ranges;
  const uint32_t *bitmap = nullptr;
  std::vector<uint32_t> ownBitmap;
  bool negated = false;
};

} // namespace plait::storage
