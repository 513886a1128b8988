#pragma once

#include "SortShare.h"

namespace plait::runtime {

/// Rows that follow one another in sorted order.
struct SortedSlice {
  /// What the entries refer to. They may have a further column.
  std::vector<ChunkPtr> chunks;
  /// The first difference is from the last row of the slice before.
  SortedRows sorted;
};

/// Puts the rows of all `SortShare`s in order, a slice at a time. If they fit
/// in memory, that is one slice.
///
/// Else the shares have spilled sorted runs. Sorting the first rows of their
/// blocks tells which blocks hold each slice, and those are sorted
/// together. So the vectorised sort also does the merging, on all threads.
class SortedSlices {
public:
  /// Takes the shares' rows.
  SortedSlices(Query &query, const std::vector<SortShare *> &shares,
               std::span<const SortKey> order);

  size_t rowCount() const { return total; }
  bool isSpilled() const { return !runs.empty(); }

  /// Nothing after the last. No slice is empty.
  std::optional<SortedSlice> next();

private:
  SortedSlice mergeBlocks();

  Query &query;
  std::vector<SortKey> keys;
  size_t total = 0;
  std::vector<ChunkPtr> unsorted;

  std::vector<SortedRun> runs;
  /// An entry's chunk is a run, and its row a block of that.
  SortedRows fences;
  size_t nextFence = 0;
  /// For each run, how many blocks start before `nextFence`.
  std::vector<size_t> blocksBegun;
};

} // namespace plait::runtime
