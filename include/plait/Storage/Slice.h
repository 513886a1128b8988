#pragma once

#include "plait/Storage/Selection.h"
#include "plait/Support/Memory.h"

#include <optional>

namespace plait::storage {

/// SIMD code takes 64 rows at a time, so arrays have room for this many.
constexpr size_t paddedRows(size_t rows) { return (rows + 63) / 64 * 64; }

/// Room for `rows` values and their padding.
inline Buffer allocateValues(MemoryAccount &memory, PhysicalType type,
                             size_t rows = kBatchSize) {
  return {memory, paddedRows(rows) * byteWidth(type)};
}

/// Values that rows refer to by position. None is NULL.
struct Dictionary {
  PhysicalType type = PhysicalType::String;
  /// Aligned and padded.
  const void *values = nullptr;
  size_t size = 0;
  /// Scans keep what they derive from a dictionary until they meet another id.
  uint64_t id = freshId();

  static uint64_t freshId();
};

/// One column of a batch, in the narrow form in which its source holds it.
struct Slice {
  /// An integer column may come in any integer type, whatever its own.
  PhysicalType type = PhysicalType::Int8;
  /// Aligned and padded. Arbitrary for rows that are NULL or not selected.
  const void *values = nullptr;
  /// Added to each integer; 0 for those of 128 bits.
  Int128 base = 0;
  /// A bit per row, clear for NULL. Null if no row is.
  const uint64_t *valid = nullptr;
  /// If set, the integers are positions in it. Even those of NULLs lie within
  /// it, unless it is empty.
  const Dictionary *dictionary = nullptr;

  /// Stands for a column of any type.
  static Slice allNull();
};

/// What is known of one column in one morsel. The default is nothing.
struct Bounds {
  struct Extremes {
    Datum min, max;
  };

  bool mayHaveNulls = true;
  bool mayHaveValues = true;
  /// Whether NaN may occur although `extremes` leave it out.
  bool mayHaveNan = false;
  /// No value lies outside these, in the order of `compare`.
  std::optional<Extremes> extremes;
};

/// Whether the integers that are not NULL all lie in `range`.
bool liesWithin(const Slice &slice, size_t rows, const IntegerRange &range);

/// Writes `entries[codes[i]]` for each of `count` codes.
void lookUp(PhysicalType type, const void *entries, const uint32_t *codes,
            size_t count, void *out);

inline size_t totalLength(std::span<const StringView> texts) {
  size_t length = 0;
  for (const StringView &text : texts)
    length += text.size();
  return length;
}

/// As `StringView`'s constructor, but without a branch on the length. It may
/// read as far as `limit`.
inline StringView makeView(const char *text, uint32_t size, const char *limit) {
  if (limit - text < StringView::kInlineSize)
    return StringView({text, size});
  static constexpr auto kMasks = [] {
    std::array<std::array<uint64_t, 2>, StringView::kInlineSize + 1> masks{};
    for (size_t length = 0; length < masks.size(); ++length)
      for (size_t byte = 4; byte < 4 + length; ++byte)
        masks[length][byte / 8] |= uint64_t{0xff} << (byte % 8 * 8);
    return masks;
  }();
  uint32_t prefix = 0;
  uint64_t rest = 0;
  std::memcpy(&prefix, text, 4);
  std::memcpy(&rest, text + 4, 8);
  const auto &mask = kMasks[std::min(size, StringView::kInlineSize)];
  const uint64_t isLong = -uint64_t{size > StringView::kInlineSize};
  return std::bit_cast<StringView>(std::array<uint64_t, 2>{
      size | ((uint64_t{prefix} << 32) & mask[0]),
      (rest & mask[1] & ~isLong) |
          (reinterpret_cast<uintptr_t>(text) & isLong)});
}

/// Sets `out[row]`, for the selected rows only, to the bytes between
/// `offsets[row]` and the next offset.
template <typename Offset>
void makeViews(const Offset *offsets, const char *bytes,
               const Selection &selection, StringView *out) {
  const char *limit = bytes + offsets[selection.rows()];
  for (const size_t row : selection.positions())
    out[row] =
        makeView(bytes + offsets[row], offsets[row + 1] - offsets[row], limit);
}

} // namespace plait::storage
