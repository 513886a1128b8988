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
    for (const ChunkPtr &block : run.blocks)
      total += block->size();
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
  const size_t count = std::min(
      left.size(),
      std::max(query.sliceBytes() / SortShare::blockBytes(query), runs.size()));
  std::vector<size_t> wanted = blocksBegun;
  for (const SortEntry &fence : left.first(std::min(left.size(), count + 1)))
    ++wanted[fence.ref.chunk];

  // Blocks keep their order, in which the rows of one morsel are.
  SortedSlice slice;
  std::vector<size_t> chunkOfBlockZero;
  for (size_t run = 0; run < runs.size(); ++run) {
    const std::span blocks(runs[run].blocks);
    const size_t first = std::max<size_t>(blocksBegun[run], 1) - 1;
    chunkOfBlockZero.push_back(slice.chunks.size() - first);
    std::ranges::copy(blocks.subspan(first, wanted[run] - first),
                      std::back_inserter(slice.chunks));
  }
  for (const SortEntry &fence : left.first(count)) {
    const auto [block, run] = fence.ref;
    if (blocksBegun[run]++ > 0)
      runs[run].blocks[block - 1].reset();
  }
  nextFence += count;

  SortedRows &sorted = slice.sorted = sortRows(query, slice.chunks, keys);
  const auto placeOf = [&](const SortEntry &fence) -> size_t {
    const auto [block, run] = fence.ref;
    const RowRef row{0, static_cast<uint32_t>(chunkOfBlockZero[run] + block)};
    return std::ranges::find(sorted.entries, row, &SortEntry::ref) -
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
