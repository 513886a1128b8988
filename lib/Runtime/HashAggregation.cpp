#include "Parallel.h"
#include "Worker.h"
#include "plait/Runtime/Aggregation.h"
#include "plait/Runtime/Rows.h"

#include <bit>
#include <unordered_set>

namespace plait::runtime {
namespace {

/// A worker's groups. When its table fills up it starts an empty one, and never
/// moves a row: a group may then get a second row, which the merge joins to the
/// first. So the table can stay in the cache when keys are unique or arrive in
/// runs, and grows only when second rows become common.
class GroupShare final : public Share {
public:
  GroupShare(MemoryAccount &memory, size_t rowSize)
      : memory(memory), rowSize(rowSize), store(memory, rowSize, cursor) {
    startTable(kFirstEntries);
  }

  void *view() override { return &table; }

  std::byte *addGroup(abi::Word hash, uint64_t *entry) {
    if (room == 0) {
      startTable(nextTableSize());
      entry = table.entries + (hash >> table.shift);
    }
    --room;
    if (cursor.next == cursor.end)
      store.grow();
    std::byte *row = std::exchange(cursor.next, cursor.next + rowSize);
    std::memset(row, 0, rowSize);
    std::memcpy(row, &hash, sizeof hash);
    *entry = reinterpret_cast<uintptr_t>(row) << abi::kTagBits |
             static_cast<uint16_t>(hash >> abi::kTagBits);
    if (hash >> (64 - kSampleBits) == 0) {
      ++sampledRows;
      sampledGroups.insert(hash);
    }
    return row;
  }

  void moveRowsTo(std::vector<RowBlock> &blocks) { store.moveTo(blocks); }

private:
  static constexpr size_t kFirstEntries = size_t{1} << 10;
  static constexpr size_t kCachedEntries = size_t{1} << 16;
  /// One group in 2^10 is watched for second rows.
  static constexpr int kSampleBits = 10;

  size_t nextTableSize() const {
    const size_t size = table.mask + 1;
    if (size < kCachedEntries)
      return 8 * size;
    if (2 * sampledRows <= 3 * sampledGroups.size())
      return size;
    return std::max(2 * size,
                    std::bit_ceil(4 * sampledGroups.size() << kSampleBits));
  }

  void startTable(size_t size) {
    if (size == table.mask + 1) {
      std::fill_n(table.entries, size, 0);
    } else {
      entries = {};
      entries = Buffer::zeroed(memory, size * sizeof(uint64_t));
    }
    table.entries = entries.data<uint64_t>();
    table.shift = 64 - std::countr_zero(size);
    table.mask = size - 1;
    // Each collision is a mispredicted branch, so a small table stays sparse.
    room = size <= kCachedEntries ? size / 4 : size / 2;
  }

  MemoryAccount &memory;
  size_t rowSize;
  abi::GroupTable table;
  abi::RowCursor cursor;
  RowStore store;
  Buffer entries;
  size_t room = 0;
  size_t sampledRows = 0;
  std::unordered_set<abi::Word> sampledGroups;
};

class HashAggregation final : public State {
public:
  HashAggregation(Query &query, GroupRows rows)
      : State(query), rows(std::move(rows)) {}

  void finish() override {
    std::vector<RowBlock> blocks;
    for (GroupShare *share : sharesAs<GroupShare>())
      share->moveRowsTo(blocks);
    dropShares();
    const int bits =
        Partitioning::bitsFor(countRows(blocks, rows.size) * rows.size);
    groups = partitionRows(query, std::move(blocks), rows.size,
                           {.count = size_t{1} << bits,
                            .shift = static_cast<uint64_t>(64 - bits)});
    forEachTask(query, groups.partitions.size(), [&](size_t partition) {
      mergePartition(groups.partitions[partition], bits);
    });
  }

  std::unique_ptr<Scan> scan() const override {
    return scanRows(groups.partitions, rows.size);
  }

private:
  std::unique_ptr<Share> createShare() override {
    return std::make_unique<GroupShare>(query.memory(), rows.size);
  }

  /// Leaves one row for each group, at the front of the partition.
  void mergePartition(RowSpan &partition, int partitionBits) {
    const size_t size = rows.size;
    const int bits = std::bit_width(3 * partition.bytes() / size + 1);
    const size_t mask = (size_t{1} << bits) - 1;
    const Buffer table =
        Buffer::zeroed(query.memory(), (mask + 1) * sizeof(std::byte *));
    auto *entries = table.data<std::byte *>();

    std::byte *kept = partition.begin;
    for (std::byte *row = partition.begin; row != partition.end; row += size) {
      const abi::Word hash = wordOf(row);
      size_t at = hash << partitionBits >> (64 - bits);
      while (entries[at] &&
             (wordOf(entries[at]) != hash || !rows.tryMerge(entries[at], row)))
        at = (at + 1) & mask;
      if (entries[at])
        continue;
      copyRow(kept, row, size);
      entries[at] = std::exchange(kept, kept + size);
    }
    partition.end = kept;
  }

  GroupRows rows;
  PartitionedRows groups;
};

} // namespace

std::unique_ptr<State> createHashAggregation(Query &query, GroupRows rows) {
  return std::make_unique<HashAggregation>(query, std::move(rows));
}

} // namespace plait::runtime

std::byte *plait::abi::plaitAddGroup(Worker *worker, Word hash,
                                     uint64_t *entry) noexcept {
  auto &self = runtime::Worker::from(worker);
  return self.guard([&] {
    return self.shareAs<runtime::GroupShare>().addGroup(hash, entry);
  });
}
