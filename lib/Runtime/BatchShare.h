#pragma once

#include "plait/Catalog/Abi.h"
#include "plait/Runtime/Buffers.h"

namespace plait::runtime {

/// A share that generated code fills a batch at a time.
class BatchShare : public Share {
public:
  BatchShare(const Formats &formats, MemoryAccount &memory);

  void *view() override { return vectors.data(); }
  void startMorsel(uint64_t position) override { morsel = position; }

  /// Takes the first `count` rows of `staged`, whose strings are about to die.
  virtual void consume(size_t count) = 0;

protected:
  storage::Chunk staged;
  uint64_t morsel = 0;

private:
  std::vector<abi::OutputVector> vectors;
};

/// Rows of one morsel.
struct Segment {
  uint64_t morsel = 0;
  std::shared_ptr<storage::Chunk> rows;
};

/// A share that keeps rows, and remembers where in the source they were.
class SegmentShare : public BatchShare {
public:
  SegmentShare(const Formats &formats, Query &query,
               std::shared_ptr<MemoryAccount> memory)
      : BatchShare(formats, query.memory()), formats(formats), query(query),
        memory(std::move(memory)) {}

  size_t heldRows() const { return rowsInSegments; }

  /// Removes the rows of all shares, and puts them in their source's order.
  /// Those after `lastMorsel` stay.
  static std::vector<ChunkPtr>
  takeInOrder(const std::vector<SegmentShare *> &shares,
              uint64_t lastMorsel = UINT64_MAX);

protected:
  /// Copies some of the staged rows.
  void keep(size_t begin, size_t end);

  const Formats &formats;
  Query &query;
  std::shared_ptr<MemoryAccount> memory;
  std::vector<Segment> segments;
  size_t rowsInSegments = 0;
};

std::unique_ptr<RowBuffer> createOrderedBuffer(Query &query,
                                               BufferOptions options);
std::unique_ptr<RowBuffer> createSortedBuffer(Query &query,
                                              BufferOptions options);

} // namespace plait::runtime
