#pragma once

#include "plait/Catalog/Batch.h"

#include <array>
#include <bit>
#include <cstddef>
#include <span>

namespace plait::storage {

/// A bit for each row of a batch.
using RowMask = std::array<uint64_t, kBatchSize / 64>;

inline bool isSet(const uint64_t *mask, size_t row) {
  return ((mask[row / 64] >> (row % 64)) & 1) != 0;
}

/// The rows of a batch that no filter has dropped yet.
class Selection {
public:
  explicit Selection(size_t rows = 0) { reset(rows); }

  /// Selects all of `rows` rows.
  void reset(size_t rows);

  size_t rows() const { return total; }
  size_t count() const { return selected; }
  bool empty() const { return selected == 0; }
  bool isFull() const { return selected == total; }
  const uint64_t *mask() const { return words.data(); }
  /// The selected rows, in order.
  std::span<const uint16_t> positions() const;

  void keep(const uint64_t *mask) { intersect(mask, 0); }
  void drop(const uint64_t *mask) { intersect(mask, ~uint64_t{0}); }
  void clear() { drop(mask()); }

  /// Calls `test(row)` for the selected rows only.
  template <typename Test>
  void keepIf(const Test &test) {
    RowMask passed{};
    for (size_t word = 0; word * 64 < total; ++word) {
      uint64_t kept = 0;
      for (uint64_t rest = words[word]; rest != 0; rest &= rest - 1) {
        const int bit = std::countr_zero(rest);
        kept |= static_cast<uint64_t>(test(word * 64 + bit)) << bit;
      }
      passed[word] = kept;
    }
    keep(passed.data());
  }

private:
  void intersect(const uint64_t *mask, uint64_t flip);

  RowMask words;
  size_t total;
  size_t selected;
  mutable bool listed;
  mutable std::array<uint16_t, kBatchSize> list;
};

} // namespace plait::storage
