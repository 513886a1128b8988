#include "SortShare.h"

#include "Parallel.h"

#include <array>

namespace plait::runtime {

using storage::Chunk;

SortShare::SortShare(const BufferOptions &options, Query &query)
    : SegmentShare(options.formats, query, query.sharedMemory()),
      options(options),
      needed(options.per == 0 ? options.rowsNeeded() : UINT64_MAX) {}

void SortShare::consume(size_t count) {
  if (!keepLeaders(count))
    keepEarlyRows(count);
  if (heldRows() >= kBatchSize && heldRows() / 2 > needed)
    dropLateRows();
  if (query.shouldSpill(heldBytes + scratchBytes(),
                        query.workerCount() * scratchBytes()))
    spill();
}

void SortShare::hold(size_t begin, size_t end) {
  keep(begin, end);
  heldBytes += bytesOfRows(staged, begin, end);
}

void SortShare::keepEarlyRows(size_t count) {
  if (worstRank == UINT64_MAX)
    return hold(0, count);
  std::array<uint64_t, kBatchSize> ranks;
  roughRanks(staged, options.order.front(), 0, {ranks.data(), count});
  for (size_t begin = 0; begin < count;) {
    size_t end = begin;
    while (end < count && ranks[end] <= worstRank)
      ++end;
    if (end > begin)
      hold(begin, end);
    begin = end + 1;
  }
}

/// Keeps the rows that may lead their run. False if it leaves the batch alone.
bool SortShare::keepLeaders(size_t count) {
  // A short input would not repay setting up the table.
  if (!leaders && heldRows() >= kChunkRows / 4 && RunLeaders::suits(options))
    leaders.emplace(options, query.memory());
  const auto rows = leaders ? leaders->admit(staged, count) : std::nullopt;
  if (rows)
    for (const uint32_t row : *rows)
      hold(row, row + 1);
  return rows.has_value();
}

std::vector<ChunkPtr> SortShare::heldChunks() const {
  std::vector<ChunkPtr> chunks(segments.size());
  std::ranges::transform(segments, chunks.begin(), &Segment::rows);
  return chunks;
}

/// The rows that stay keep their segments, so that ties break as they would in
/// a full sort, at any thread count.
void SortShare::dropLateRows() {
  const std::vector<ChunkPtr> chunks = heldChunks();
  const SortedRows sorted = sortRows(query, chunks, options.order);
  const RowRef worst = sorted.entries[std::max<size_t>(needed, 1) - 1].ref;
  roughRanks(*chunks[worst.chunk], options.order.front(), worst.row,
             {&worstRank, 1});

  const std::span<SortEntry> kept = sorted.entries.first(needed);
  std::ranges::sort(kept, std::less(), &SortEntry::ref);
  const std::vector<Segment> old = std::exchange(segments, {});
  heldBytes = 0;
  for (auto begin = kept.begin(); begin != kept.end();) {
    const uint64_t from = old[begin->ref.chunk].morsel;
    const auto end = std::find_if(begin, kept.end(), [&](const SortEntry &e) {
      return old[e.ref.chunk].morsel != from;
    });
    segments.push_back({from, createChunk(formats, query.sharedMemory())});
    gatherRows(*segments.back().rows, chunks, {begin, end});
    heldBytes += bytesOfRows(*segments.back().rows, 0, end - begin);
    begin = end;
  }
  rowsInSegments = needed;
}

void SortShare::spill() {
  if (heldRows() == 0 || needed == 0)
    return;
  const std::vector<ChunkPtr> chunks = heldChunks();
  const SortedRows sorted = sortRows(query, chunks, options.order);
  const std::span<const SortEntry> entries =
      sorted.entries.first(std::min<uint64_t>(needed, heldRows()));

  Formats withMorsel = formats;
  withMorsel.push_back({PhysicalType::Int64, /*nullable=*/false});
  const std::shared_ptr<Chunk> rows =
      createChunk(withMorsel, query.spilledMemory());
  rows->extend(entries.size());
  for (size_t first = 0; first < entries.size(); first += kChunkRows) {
    query.throwIfStopped();
    const size_t count = std::min(kChunkRows, entries.size() - first);
    gatherViews(*rows, first, formats.size(), chunks,
                entries.subspan(first, count));
    keepStrings(*rows, first, count, formats.size(), rows->strings());
  }
  std::ranges::transform(
      entries, rows->values<uint64_t>(formats.size()),
      [&](const SortEntry &entry) { return segments[entry.ref.chunk].morsel; });

  const size_t bytesPerRow = heldBytes / heldRows() + kScratchPerRow;
  const size_t blockRows =
      divideRoundingUp(query.sliceBytes() / kBlocksPerSlice, bytesPerRow);
  const std::shared_ptr<Chunk> fences =
      createChunk(withMorsel, query.sharedMemory());
  for (size_t row = 0; row < rows->size(); row += blockRows)
    appendRows(*fences, *rows, row, row + 1);
  runs.push_back({rows, blockRows, fences});
  segments.clear();
  rowsInSegments = heldBytes = 0;
}

} // namespace plait::runtime
