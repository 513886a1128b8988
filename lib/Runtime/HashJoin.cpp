#include "plait/Runtime/HashJoin.h"

#include "Parallel.h"
#include "Worker.h"

#include <bit>

namespace plait::runtime {
namespace {

/// The bits of a word's hash that pick one of the `abi::kTagBits` tags.
constexpr int kTagIndexBits = 4;
constexpr uint64_t kTagMask = (uint64_t{1} << abi::kTagBits) - 1;

struct JoinShare final : Share {
  JoinShare(MemoryAccount &memory, size_t rowSize)
      : keyed(memory, rowSize, cursors.keyed),
        unkeyed(memory, rowSize, cursors.unkeyed) {}

  void *view() override { return &cursors; }

  abi::JoinBuild cursors;
  RowStore keyed;
  RowStore unkeyed;
};

uint64_t entryFor(const std::byte *row) {
  return reinterpret_cast<uintptr_t>(row) << abi::kTagBits;
}

std::vector<RowSpan> spansOf(const std::vector<RowBlock> &blocks) {
  std::vector<RowSpan> spans(blocks.size());
  std::ranges::transform(blocks, spans.begin(), &RowBlock::rows);
  return spans;
}

} // namespace

std::unique_ptr<Share> HashJoin::createShare() {
  return std::make_unique<JoinShare>(query.memory(), rowSize);
}

void HashJoin::finish() {
  std::vector<RowBlock> blocks;
  for (JoinShare *share : sharesAs<JoinShare>()) {
    share->keyed.moveTo(blocks);
    share->unkeyed.moveTo(unkeyed);
  }
  dropShares();
  view.rowCount = countRows(blocks, rowSize);
  view.unkeyedCount = countRows(unkeyed, rowSize);
  emptyRow = Buffer::zeroed(query.memory(), rowSize);
  view.emptyRow = emptyRow.data();
  if (!exactKey || view.rowCount == 0 ||
      !indexByKey(
          keySets.try_emplace(0, query, spansOf(blocks), rowSize, KeyField())
              .first->second))
    indexByHash();
  view.tagShift =
      view.bucketShift - std::min<uint64_t>(view.bucketShift, kTagIndexBits);

  // A partition is a range of buckets, which one thread fills within its cache.
  const uint64_t buckets = view.lastBucket;
  const int bucketBits = std::bit_width(buckets - 1);
  const int localBits = std::max(
      0, bucketBits - Partitioning::bitsFor(view.rowCount * rowSize +
                                            buckets * sizeof(uint64_t)));
  rows = partitionRows(query, std::move(blocks), rowSize,
                       {.count = ((buckets - 1) >> localBits) + 1,
                        .base = view.base,
                        .multiplier = view.multiplier,
                        .shift = view.bucketShift + localBits});

  directory = Buffer(query.memory(), (buckets + 2) * sizeof(uint64_t));
  uint64_t *entries = directory.data<uint64_t>() + 1;
  entries[-1] = entryFor(rows.partitions.front().begin);
  entries[buckets] = entryFor(rows.partitions.back().end);
  view.directory = entries;
  forEachTask(query, rows.partitions.size(), [&](uint64_t partition) {
    const uint64_t first = partition << localBits;
    const uint64_t end = std::min(buckets, (partition + 1) << localBits);
    fillBuckets(rows.partitions[partition], first, end);
    if (ranked)
      sortBuckets(rows.partitions[partition], first, end);
  });
}

// Keeping keys in order lets a probe side that is sorted read the table front
// to back. The price is that 2^shift keys can share a bucket, which is worth
// paying only for a table too large for the cache.
bool HashJoin::indexByKey(const KeySet &keys) {
  constexpr uint64_t kSmallTable = 16384;
  const uint64_t mostShift = view.rowCount > kSmallTable ? 6 : 0;
  const uint64_t mostBuckets = std::max(2 * view.rowCount, kSmallTable / 4);
  const uint64_t shift = std::bit_width(keys.spread() / mostBuckets);
  if (shift > mostShift)
    return false;
  view.base = keys.filter().min;
  view.multiplier = 1;
  view.bucketShift = shift;
  view.lastBucket = (keys.spread() >> shift) + 1;
  return true;
}

void HashJoin::indexByHash() {
  const int bits = std::bit_width(view.rowCount + view.rowCount / 8 + 1);
  view.multiplier = abi::kHashMultiplier;
  view.bucketShift = 64 - bits;
  view.lastBucket = uint64_t{1} << bits;
}

void HashJoin::fillBuckets(RowSpan partition, uint64_t firstBucket,
                           uint64_t endBucket) {
  const abi::JoinTable table = view;
  const size_t size = rowSize;
  const uint64_t step = size << abi::kTagBits;
  uint64_t *entries = directory.data<uint64_t>() + 1;
  const auto hashOf = [&](const std::byte *row) {
    return (wordOf(row) - table.base) * table.multiplier;
  };

  // Each entry first counts its bytes, then points at their start, and moves to
  // their end as the rows are put in place.
  std::fill(entries + firstBucket, entries + endBucket, 0);
  for (const std::byte *row = partition.begin; row != partition.end;
       row += size) {
    const uint64_t hash = hashOf(row);
    uint64_t &entry = entries[hash >> table.bucketShift];
    entry = (entry + step) | 1U << (hash >> table.tagShift) % abi::kTagBits;
  }
  uint64_t start = entryFor(partition.begin);
  for (uint64_t bucket = firstBucket; bucket < endBucket; ++bucket) {
    const uint64_t counted = entries[bucket];
    entries[bucket] = start | (counted & kTagMask);
    start += counted & ~kTagMask;
  }

  const Buffer copy(query.memory(), partition.bytes());
  const std::byte *end = std::copy(partition.begin, partition.end, copy.data());
  const uint64_t origin = entryFor(partition.begin);
  for (const std::byte *row = copy.data(); row != end; row += size) {
    uint64_t &entry = entries[hashOf(row) >> table.bucketShift];
    copyRow(partition.begin + ((entry - origin) >> abi::kTagBits), row, size);
    entry += step;
  }
}

KeyFilter HashJoin::keyFilter(KeyField field) {
  KeySet &keys =
      keySets.try_emplace(field.offset, query, rows.partitions, rowSize, field)
          .first->second;
  keys.addBitmap(query, rows.partitions);
  return keys.filter();
}

std::unique_ptr<Scan> HashJoin::scan() const {
  std::vector<RowSpan> spans = spansOf(unkeyed);
  spans.insert(spans.begin(), rows.partitions.begin(), rows.partitions.end());
  return scanRows(spans, rowSize);
}

} // namespace plait::runtime

std::byte *plait::abi::plaitGrowRows(Worker *worker,
                                     RowCursor *cursor) noexcept {
  auto &self = runtime::Worker::from(worker);
  return self.guard([&] {
    auto &share = self.shareAs<runtime::JoinShare>();
    (cursor == &share.cursors.keyed ? share.keyed : share.unkeyed).grow();
    return cursor->next;
  });
}
