#pragma once

#include "plait/Catalog/Scan.h"
#include "plait/Storage/Slice.h"

namespace plait::storage {

/// Turns the selected rows of slices into one column of a reader's batches.
class OutputColumn {
public:
  /// `codes` is the table's dictionary if positions in it are wanted.
  OutputColumn(const ScanColumn &column, std::span<const StringView> codes,
               MemoryAccount &memory);

  size_t source() const { return column.column; }

  /// The column of an empty batch.
  Vector empty() const { return {values.data(), nulls.data<uint8_t>()}; }

  /// The result lasts as long as the slice, and until the next call.
  Vector deliver(const Slice &slice, const Selection &selection);

private:
  const void *decode(const Slice &slice, const Selection &selection);
  void translate(const Dictionary &dictionary);
  void translateToCodes(const Dictionary &dictionary);
  void deliverNulls(const Slice &slice, const Selection &selection);

  ScanColumn column;
  std::span<const StringView> codes;
  MemoryAccount *memory;
  Buffer values;
  Buffer nulls;
  bool nullsAreZero = true;

  /// What to deliver for each entry of the dictionary that was met last: either
  /// `entries[position]`, or `position + *shift`.
  uint64_t dictionaryId = 0;
  const void *entries = nullptr;
  std::optional<Int128> shift;
  Buffer translated;
};

} // namespace plait::storage
