#include "BatchShare.h"
#include "Parallel.h"

namespace plait::runtime {
namespace {

/// Keeps all rows or, under a limit, those that can still be among the first.
class SortShare final : public SegmentShare {
public:
  SortShare(const BufferOptions &options, Query &query)
      : SegmentShare(options.formats, query), options(options),
        needed(options.per == 0 ? options.rowsNeeded() : UINT64_MAX) {}

  void consume(size_t count) override {
    for (size_t begin = 0; begin < count;) {
      size_t end = begin;
      while (end < count && mayBeNeeded(end))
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
  bool mayBeNeeded(size_t row) const {
    return worstRank == UINT64_MAX ||
           roughRank(staged, options.order.front(), row) <= worstRank;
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
    worstRank =
        roughRank(*chunks[worst.chunk], options.order.front(), worst.row);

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
        options.per == 0 ? slice(sorted.entries)
                         : sliceEachRun(sorted.entries, unsorted);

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

  /// Moves the slice of each run to the front of `rows`.
  std::span<SortEntry> sliceEachRun(std::span<SortEntry> rows,
                                    std::span<const ChunkPtr> from) const {
    auto kept = rows.begin();
    for (auto begin = rows.begin(); begin != rows.end();) {
      const auto end =
          std::find_if(begin + 1, rows.end(), [&](SortEntry entry) {
            return !inOneRun(from, begin->ref, entry.ref);
          });
      for (const SortEntry entry : slice({begin, end}))
        *kept++ = entry;
      begin = end;
    }
    return {rows.begin(), kept};
  }

  bool inOneRun(std::span<const ChunkPtr> from, RowRef a, RowRef b) const {
    return std::ranges::all_of(
        std::span(options.order).first(options.per), [&](const SortKey &key) {
          const auto [type, nullable] = options.formats[key.column];
          const Vector x = from[a.chunk]->vector(key.column, a.row);
          const Vector y = from[b.chunk]->vector(key.column, b.row);
          if (nullable && (*x.nulls || *y.nulls))
            return *x.nulls == *y.nulls;
          return compare(type, Datum::load(type, x.values, 0),
                         Datum::load(type, y.values, 0)) == 0;
        });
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
