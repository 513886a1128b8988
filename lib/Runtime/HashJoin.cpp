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

/// The greatest key less the least, which needs all 64 bits.
uint64_t spread(const KeyFilter &keys) {
  return static_cast<uint64_t>(keys.max) - static_cast<uint64_t>(keys.min);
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
  if (exactKey && view.rowCount > 0)
    findKeyRange(blocks);
  chooseBuckets();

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

void HashJoin::findKeyRange(std::span<const RowBlock> blocks) {
  std::vector<KeyFilter> ranges(blocks.size());
  forEachTask(query, blocks.size(), [&](size_t block) {
    KeyFilter range{.min = INT64_MAX, .max = INT64_MIN};
    const auto [begin, end] = blocks[block].rows;
    for (const std::byte *row = begin; row != end; row += rowSize) {
      const auto key = static_cast<int64_t>(wordOf(row));
      range.min = std::min(range.min, key);
      range.max = std::max(range.max, key);
    }
    ranges[block] = range;
  });
  keys.min = std::ranges::min(ranges, {}, &KeyFilter::min).min;
  keys.max = std::ranges::max(ranges, {}, &KeyFilter::max).max;
}

void HashJoin::chooseBuckets() {
  // Keeping keys in order lets a probe side that is sorted read the table front
  // to back. The price is that 2^shift keys can share a bucket, which only a
  // table too large for the cache is worth much of.
  constexpr uint64_t kSmallTable = 16384;
  const uint64_t mostShift = view.rowCount > kSmallTable ? 6 : 0;
  const uint64_t mostBuckets = std::max(2 * view.rowCount, kSmallTable / 4);
  const uint64_t shift = std::bit_width(spread(keys) / mostBuckets);
  if (keys.min <= keys.max && shift <= mostShift) {
    view.base = keys.min;
    view.multiplier = 1;
    view.bucketShift = shift;
    view.lastBucket = (spread(keys) >> shift) + 1;
  } else {
    const int bits = std::bit_width(view.rowCount + view.rowCount / 8 + 1);
    view.multiplier = abi::kHashMultiplier;
    view.bucketShift = 64 - bits;
    view.lastBucket = uint64_t{1} << bits;
  }
  view.tagShift =
      view.bucketShift - std::min<uint64_t>(view.bucketShift, kTagIndexBits);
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

KeyFilter HashJoin::keyFilter() {
  // Past this, clearing the bits and missing the cache cost more than they
  // save.
  const uint64_t mostBits =
      std::min(uint64_t{1} << 28, (view.rowCount + 1024) * 1024);
  if (!keys.bits && keys.min < keys.max && spread(keys) < mostBits)
    fillKeyBits();
  return keys;
}

void HashJoin::fillKeyBits() {
  keyBits = Buffer::zeroed(query.memory(), (spread(keys) / 32 + 1) * 4);
  keys.bits = keyBits.data<uint32_t>();
  forEachTask(query, rows.partitions.size(), [&](size_t partition) {
    // Neighbouring rows often share a word, which then takes one atomic write.
    uint64_t index = 0;
    uint32_t pending = 0;
    const auto write = [&] {
      std::atomic_ref(keyBits.data<uint32_t>()[index])
          .fetch_or(std::exchange(pending, 0), std::memory_order_relaxed);
    };
    const auto [begin, end] = rows.partitions[partition];
    for (const std::byte *row = begin; row != end; row += rowSize) {
      const uint64_t bit = wordOf(row) - keys.min;
      if (bit / 32 != index)
        write();
      index = bit / 32;
      pending |= 1U << bit % 32;
    }
    write();
  });
}

std::unique_ptr<Scan> HashJoin::scan() const {
  std::vector<RowSpan> spans = rows.partitions;
  for (const RowBlock &block : unkeyed)
    spans.push_back(block.rows);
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
