#pragma once

#include "plait/Storage/Chunk.h"
#include "plait/Storage/SliceScan.h"

namespace plait::storage {

constexpr size_t kBlockRows = size_t{64} << 10;
/// Long strings end a block before it has that many rows.
constexpr size_t kBlockStringBytes = size_t{64} << 20;
/// A string column with no more distinct values has a sorted dictionary in each
/// block, and one for the table, unless they hardly repeat.
constexpr size_t kMaxSortedDictionary = 8192;

/// One column of a block.
struct Segment {
  /// Of `values`. Without `bytes`, these three are as in a `Slice`.
  PhysicalType type = PhysicalType::Int8;
  const std::byte *values = nullptr;
  Int128 base = 0;
  const uint64_t *valid = nullptr;
  std::optional<Dictionary> dictionary;
  /// If set, `values` has the offset of each row's string here, and of the end.
  const char *bytes = nullptr;
  Bounds bounds;
  std::vector<std::shared_ptr<Buffer>> memory;

  /// Copies a row to the given one of `chunk`. A string stays where it is.
  void copyRow(size_t row, Chunk &chunk, size_t column, size_t to) const;
};

/// Some rows of a table, which never change.
struct Block {
  size_t rows = 0;
  /// The length of all strings, before encoding.
  size_t stringBytes = 0;
  std::vector<Segment> columns;

  /// Whether it is worth merging with its neighbours.
  bool isSmall() const {
    return rows < kBlockRows / 4 && stringBytes < kBlockStringBytes / 4;
  }
};

using BlockList = std::vector<std::shared_ptr<const Block>>;

struct PlacedBlock {
  /// That of its first row.
  uint64_t morsel = 0;
  std::shared_ptr<const Block> block;
};

/// Reads each block as a morsel. The list outlives the source.
std::unique_ptr<SliceSource> readBlocks(const BlockList &blocks,
                                        MemoryAccount &memory);

} // namespace plait::storage
