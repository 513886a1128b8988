#include "SortedSlices.h"

#include "Parallel.h"

namespace plait::runtime {

SortedSlices::SortedSlices(Query &query, const std::vector<SortShare *> &shares,
                           std::span<const SortKey> order)
    : query(query), keys(order.begin(), order.end()) {
  size_t scratch = 0;
  bool hasSpilled = false;
  for (const SortShare *share : shares) {
    scratch += share->scratchBytes();
    hasSpilled |= !share->runs.empty();
  }
  if (!hasSpilled && query.canAfford(scratch)) {
    unsorted = SegmentShare::takeInOrder({shares.begin(), shares.end()});
    for (const ChunkPtr &chunk : unsorted)
      total += chunk->size();
    return;
  }

  forEachTask(query, shares.size(), [&](size_t i) { shares[i]->spill(); });
  query.releaseSlack();
  for (SortShare *share : shares)
    std::ranges::move(share->runs, std::back_inserter(runs));
  if (runs.empty())
    return;
  std::vector<ChunkPtr> firstRows;
  for (const SortedRun &run : runs) {
    firstRows.push_back(run.fences);
    total += run.rows->size();
  }
  keys.push_back({.column = firstRows.front()->columnCount() - 1});
  fences = sortRows(query, firstRows, keys);
  blocksBegun.resize(runs.size());
}

std::optional<SortedSlice> SortedSlices::next() {
  if (nextFence < fences.entries.size())
    return mergeBlocks();
  if (unsorted.empty())
    return std::nullopt;
  SortedRows sorted = sortRows(query, unsorted, keys);
  return SortedSlice{std::exchange(unsorted, {}), std::move(sorted)};
}

/// Gives the rows from the next fence to before a later one.
SortedSlice SortedSlices::mergeBlocks() {
  // The block that each run has begun may reach into the slice, and so is read
  // again. The new blocks should be no fewer.
  const std::span<const SortEntry> left = fences.entries.subspan(nextFence);
  const size_t count =
      std::min(left.size(), std::max(SortShare::kBlocksPerSlice, runs.size()));
  const std::vector<size_t> begunBefore = blocksBegun;
  for (const SortEntry &fence : left.first(count))
    ++blocksBegun[fence.ref.chunk];
  nextFence += count;

  const auto firstLoaded = [&](size_t run) {
    return (std::max<size_t>(begunBefore[run], 1) - 1) * runs[run].blockRows;
  };
  SortedSlice slice{std::vector<ChunkPtr>(runs.size()), {}};
  forEachTask(query, runs.size(), [&](size_t run) {
    // With one row more, the fence that ends the slice is among them.
    const auto &[rows, blockRows, _] = runs[run];
    const size_t end = std::min(rows->size(), blocksBegun[run] * blockRows + 1);
    const auto loaded = createChunk(formatsOf(*rows), query.sharedMemory());
    appendRows(*loaded, *rows, firstLoaded(run), end);
    slice.chunks[run] = loaded;
  });

  SortedRows &sorted = slice.sorted = sortRows(query, slice.chunks, keys);
  const auto placeOf = [&](const SortEntry &fence) -> size_t {
    const auto [block, run] = fence.ref;
    const auto row =
        static_cast<uint32_t>(block * runs[run].blockRows - firstLoaded(run));
    return std::ranges::find(sorted.entries, RowRef{row, run},
                             &SortEntry::ref) -
           sorted.entries.begin();
  };
  const size_t begin = placeOf(left.front());
  const size_t end =
      count < left.size() ? placeOf(left[count]) : sorted.entries.size();
  sorted.entries = sorted.entries.subspan(begin, end - begin);
  sorted.firstDifferences = sorted.firstDifferences.subspan(begin, end - begin);
  return slice;
}

} // namespace plait::runtime
