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
    return !failed && rows < options.rowsNeeded() && rows - settled < pauseRows;
  }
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
        : SegmentShare(buffer.options.formats, buffer.query), buffer(buffer) {}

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
      buffer.received += count;
    }

  private:
    OrderedBuffer &buffer;
    uint64_t rowsOfMorsel = 0;
  };

  std::unique_ptr<Share> createShare() override {
    return std::make_unique<Collector>(*this);
  }

  /// Moves the shares' rows to `chunks`, less those outside offset and limit.
  void settle() {
    for (ChunkPtr &chunk :
         SegmentShare::takeInOrder(sharesAs<SegmentShare>(), failedMorsel)) {
      const uint64_t first = std::exchange(settled, settled + chunk->size());
      const size_t begin = std::clamp(options.offset, first, settled) - first;
      const size_t end =
          std::clamp(options.rowsNeeded(), first, settled) - first;
      if (end - begin == chunk->size()) {
        chunks.push_back(std::move(chunk));
      } else if (begin < end) {
        const auto part = createChunk(options.formats, query.sharedMemory());
        appendRows(*part, *chunk, begin, end);
        chunks.push_back(part);
      }
    }
    if (error && settled < options.rowsNeeded())
      throw Error(*error);
  }

  BufferOptions options;
  uint64_t pauseRows = UINT64_MAX;
  std::atomic<uint64_t> received = 0;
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
