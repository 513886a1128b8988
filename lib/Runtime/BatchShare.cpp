#include "BatchShare.h"

#include "Worker.h"

namespace plait::runtime {

BatchShare::BatchShare(const Formats &formats, MemoryAccount &memory)
    : staged(formats, memory) {
  staged.extend(kBatchSize);
  for (size_t column = 0; column < formats.size(); ++column)
    vectors.push_back({staged.values(column), staged.nulls(column)});
}

void SegmentShare::keep(size_t begin, size_t end) {
  if (segments.empty() || segments.back().morsel != morsel ||
      segments.back().rows->size() + (end - begin) > kChunkRows)
    segments.push_back({morsel, createChunk(formats, memory)});
  appendRows(*segments.back().rows, staged, begin, end);
  rowsInSegments += end - begin;
}

std::vector<ChunkPtr>
SegmentShare::takeInOrder(const std::vector<SegmentShare *> &shares,
                          uint64_t lastMorsel) {
  std::vector<Segment> all;
  for (SegmentShare *share : shares) {
    std::vector<Segment> &own = share->segments;
    const auto end =
        std::ranges::upper_bound(own, lastMorsel, {}, &Segment::morsel);
    for (Segment &segment : std::span(own.begin(), end)) {
      share->rowsInSegments -= segment.rows->size();
      all.push_back(std::move(segment));
    }
    own.erase(own.begin(), end);
  }
  std::ranges::stable_sort(all, {}, &Segment::morsel);
  std::vector<ChunkPtr> chunks;
  chunks.reserve(all.size());
  for (Segment &segment : all)
    chunks.push_back(std::move(segment.rows));
  return chunks;
}

std::unique_ptr<RowBuffer> createBuffer(Query &query, BufferOptions options) {
  return options.order.empty() ? createOrderedBuffer(query, std::move(options))
                               : createSortedBuffer(query, std::move(options));
}

} // namespace plait::runtime

int32_t plait::abi::plaitFlush(Worker *worker, int64_t count) noexcept {
  auto &self = runtime::Worker::from(worker);
  return self.guard([&] {
    auto &share = self.shareAs<runtime::BatchShare>();
    if (count > 0)
      share.consume(count);
    return self.mayContinue() && share.wantsBatch();
  });
}
