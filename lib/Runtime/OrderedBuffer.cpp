#include "BatchShare.h"

namespace plait::runtime {
namespace {

/// Keeps rows in their source's order.
///
/// Morsels are handed out in order, so once enough rows are in, no later morsel
/// can matter. An earlier one still can, until it alone has given enough.
class OrderedBuffer final : public RowBuffer {
public:
  OrderedBuffer(Query &query, BufferOptions options)
      : RowBuffer(query), options(std::move(options)) {}

  bool wantsMorsel() const override {
    const uint64_t rows = received;
    return !failed && pausedShares == 0 && rows < options.rowsNeeded() &&
           rows - settled < pauseRows;
  }
  bool isComplete() const override { return settled >= options.rowsNeeded(); }
  void pauseAt(uint64_t rows) override { pauseRows = rows; }

  bool deferError(uint64_t morsel, const Error &raised) override {
    if (!options.limit)
      return false;
    const std::scoped_lock lock(mutex);
    if (morsel < failedMorsel) {
      failedMorsel = morsel;
      error = raised;
    }
    failed = true;
    return true;
  }

  void finish() override {
    settle();
    dropShares();
  }

  std::unique_ptr<Scan> scan() const override { return scanChunks(chunks); }

  std::vector<ChunkPtr> takeRows() override {
    settle();
    return std::exchange(chunks, {});
  }

private:
  class Collector final : public SegmentShare {
  public:
    explicit Collector(OrderedBuffer &buffer)
        : SegmentShare(buffer.options.formats, buffer.query,
                       buffer.query.bulkMemory()),
          buffer(buffer) {}

    void startMorsel(uint64_t position) override {
      SegmentShare::startMorsel(position);
      rowsOfMorsel = 0;
    }
    bool wantsBatch() const override {
      return rowsOfMorsel < buffer.options.rowsNeeded();
    }
    void consume(size_t count) override {
      keep(0, count);
      rowsOfMorsel += count;
      rowsOfBatch += count;
      buffer.received += count;
    }

    /// Where each row turns into many, a stream takes few at a time.
    int64_t nextBatchSize() override {
      const bool pauses = holdsTooMuch();
      if (pauses != std::exchange(paused, pauses))
        buffer.pausedShares += pauses ? 1 : -1;
      if (pauses)
        return 0;
      if (buffer.pauseRows == UINT64_MAX)
        return kBatchSize;
      batchSize = std::exchange(rowsOfBatch, 0) > 8 * kBatchSize
                      ? std::max<int64_t>(batchSize / 2, 1)
                      : std::min(2 * batchSize, kBatchSize);
      return batchSize;
    }

    /// The rows of later morsels than this have no settled place.
    uint64_t pausedMorsel() const { return paused ? morsel : UINT64_MAX; }

  private:
    /// Other workers must wait for a paused morsel, so only large ones pause.
    bool holdsTooMuch() const {
      return buffer.pauseRows != UINT64_MAX && heldRows() >= kChunkRows &&
             (heldRows() >= 32 * kChunkRows || query.isTight());
    }

    OrderedBuffer &buffer;
    uint64_t rowsOfMorsel = 0;
    uint64_t rowsOfBatch = 0;
    int64_t batchSize = 1;
    bool paused = false;
  };

  std::unique_ptr<Share> createShare() override {
    return std::make_unique<Collector>(*this);
  }

  /// Moves the shares' rows to `chunks`, less those outside offset and limit.
  void settle() {
    uint64_t lastMorsel = failedMorsel;
    for (const Collector *share : sharesAs<Collector>())
      lastMorsel = std::min(lastMorsel, share->pausedMorsel());
    for (ChunkPtr &chunk :
         SegmentShare::takeInOrder(sharesAs<SegmentShare>(), lastMorsel)) {
      const auto [begin, end] = options.keptOf(settled, chunk->size());
      settled += chunk->size();
      if (end - begin == chunk->size()) {
        chunks.push_back(std::move(chunk));
      } else if (begin < end) {
        const auto part = createChunk(options.formats, query.bulkMemory());
        appendRows(*part, *chunk, begin, end);
        chunks.push_back(part);
      }
    }
    if (error && lastMorsel == failedMorsel && settled < options.rowsNeeded())
      throw Error(*error);
  }

  BufferOptions options;
  uint64_t pauseRows = UINT64_MAX;
  std::atomic<uint64_t> received = 0;
  std::atomic<int> pausedShares = 0;
  /// How many of the rows received have been through `settle`.
  uint64_t settled = 0;
  std::vector<ChunkPtr> chunks;

  /// The earliest error so far, which the mutex guards while workers run.
  std::mutex mutex;
  std::atomic<bool> failed = false;
  uint64_t failedMorsel = UINT64_MAX;
  std::optional<Error> error;
};

} // namespace

std::unique_ptr<RowBuffer> createOrderedBuffer(Query &query,
                                               BufferOptions options) {
  return std::make_unique<OrderedBuffer>(query, std::move(options));
}

} // namespace plait::runtime
