#include "BatchShare.h"
#include "Parallel.h"
#include "RunLeaders.h"

#include <array>

namespace plait::runtime {
namespace {

/// Keeps all rows or, under a limit, those that can still be among the first.
class SortShare final : public SegmentShare {
public:
  SortShare(const BufferOptions &options, Query &query)
      : SegmentShare(options.formats, query), options(options),
        needed(options.per == 0 ? options.rowsNeeded() : UINT64_MAX) {}

  void consume(size_t count) override {
    if (keepLeaders(count))
      return;
    std::array<uint64_t, kBatchSize> ranks{};
    if (worstRank != UINT64_MAX)
      roughRanks(staged, options.order.front(), 0, {ranks.data(), count});
    for (size_t begin = 0; begin < count;) {
      size_t end = begin;
      while (end < count && ranks[end] <= worstRank)
        ++end;
      if (end > begin)
        keep(begin, end);
      held += end - begin;
      begin = end + 1;
    }
    if (held >= kBatchSize && held / 2 > needed)
      dropLateRows();
  }

private:
  /// Keeps the rows that may lead their run. False if it leaves the batch
  /// alone.
  bool keepLeaders(size_t count) {
    // A short input would not repay setting up the table.
    if (!leaders && held >= kChunkRows / 4 && RunLeaders::suits(options))
      leaders.emplace(options, query.memory());
    const auto rows = leaders ? leaders->admit(staged, count) : std::nullopt;
    if (rows)
      for (const uint32_t row : *rows)
        keep(row, row + 1);
    return rows.has_value();
  }

  /// The rows that stay keep their segments, so that ties break as they would
  /// in a full sort, at any thread count.
  void dropLateRows() {
    std::vector<ChunkPtr> chunks;
    chunks.reserve(segments.size());
    for (const Segment &segment : segments)
      chunks.push_back(segment.rows);
    const SortedRows sorted = sortRows(query, chunks, options.order);
    const RowRef worst = sorted.entries[std::max<size_t>(needed, 1) - 1].ref;
    roughRanks(*chunks[worst.chunk], options.order.front(), worst.row,
               {&worstRank, 1});

    const std::span<SortEntry> kept = sorted.entries.first(needed);
    std::ranges::sort(kept, std::less(), &SortEntry::ref);
    const std::vector<Segment> old = std::exchange(segments, {});
    for (auto begin = kept.begin(); begin != kept.end();) {
      const uint64_t from = old[begin->ref.chunk].morsel;
      const auto end = std::find_if(begin, kept.end(), [&](const SortEntry &e) {
        return old[e.ref.chunk].morsel != from;
      });
      segments.push_back({from, createChunk(formats, query.sharedMemory())});
      gatherRows(*segments.back().rows, chunks, {begin, end});
      begin = end;
    }
    held = needed;
  }

  const BufferOptions &options;
  uint64_t needed;
  uint64_t held = 0;
  uint64_t worstRank = UINT64_MAX;
  std::optional<RunLeaders> leaders;
};

class SortedBuffer final : public RowBuffer {
public:
  SortedBuffer(Query &query, BufferOptions options)
      : RowBuffer(query), options(std::move(options)) {}

  void finish() override {
    const std::vector<ChunkPtr> unsorted =
        SegmentShare::takeInOrder(sharesAs<SegmentShare>());
    dropShares();
    const SortedRows sorted = sortRows(query, unsorted, options.order);
    const std::span<const SortEntry> kept =
        options.per == 0 ? slice(sorted.entries) : sliceEachRun(sorted);

    chunks.resize(divideRoundingUp(kept.size(), kChunkRows));
    forEachPiece(query, kept.size(), kChunkRows, [&](size_t begin, size_t end) {
      const auto chunk = createChunk(options.formats, query.sharedMemory());
      gatherRows(*chunk, unsorted, kept.subspan(begin, end - begin));
      chunks[begin / kChunkRows] = chunk;
    });
  }

  std::unique_ptr<Scan> scan() const override { return scanChunks(chunks); }
  std::vector<ChunkPtr> takeRows() override {
    return std::exchange(chunks, {});
  }

private:
  std::unique_ptr<Share> createShare() override {
    return std::make_unique<SortShare>(options, query);
  }

  std::span<SortEntry> slice(std::span<SortEntry> rows) const {
    rows = rows.first(std::min<uint64_t>(options.rowsNeeded(), rows.size()));
    return rows.subspan(std::min<uint64_t>(options.offset, rows.size()));
  }

  /// Moves the slice of each run to the front of the entries.
  std::span<SortEntry> sliceEachRun(const SortedRows &sorted) const {
    const std::span<SortEntry> rows = sorted.entries;
    size_t kept = 0;
    for (size_t begin = 0, end = 1; begin < rows.size(); begin = end++) {
      while (end < rows.size() && sorted.firstDifferences[end] >= options.per)
        ++end;
      for (const SortEntry entry : slice(rows.subspan(begin, end - begin)))
        rows[kept++] = entry;
    }
    return rows.first(kept);
  }

  BufferOptions options;
  std::vector<ChunkPtr> chunks;
};

} // namespace

std::unique_ptr<RowBuffer> createSortedBuffer(Query &query,
                                              BufferOptions options) {
  return std::make_unique<SortedBuffer>(query, std::move(options));
}

} // namespace plait::runtime
