#pragma once

#include "plait/Runtime/Rows.h"

namespace plait::runtime {

/// Where rows hold an integer key of at most 64 bits. By default, their word.
struct KeyField {
  size_t offset = 0;
  PhysicalType type = PhysicalType::Int64;
};

/// The values that one key has in some rows, in the form that scans filter by.
class KeySet {
public:
  /// Finds the bounds, on all threads.
  KeySet(Query &query, std::span<const RowSpan> rows, size_t rowSize,
         KeyField field);

  /// Adds a bitmap of the same rows, unless it would cost more than it saves.
  void addBitmap(Query &query, std::span<const RowSpan> rows);

  const KeyFilter &filter() const { return keys; }
  /// The greatest key less the least, which needs all 64 bits.
  uint64_t spread() const {
    return static_cast<uint64_t>(keys.max) - static_cast<uint64_t>(keys.min);
  }

private:
  template <typename Visit>
  void forEachKey(RowSpan rows, Visit visit) const;

  size_t rowSize;
  KeyField field;
  size_t count = 0;
  KeyFilter keys;
  Buffer bits;
};

} // namespace plait::runtime
