#include "Parallel.h"
#include "Worker.h"
#include "plait/Runtime/Aggregation.h"
#include "plait/Runtime/RowState.h"

#include <bit>
#include <unordered_set>

namespace plait::runtime {
namespace {

/// A worker's groups. When its table fills up it starts an empty one, and never
/// moves a row: a group may then get a second row, which the merge joins to the
/// first. So the table can stay in the cache when keys are unique or arrive in
/// runs, and grows only when second rows become common.
class GroupShare final : public RowShare {
public:
  GroupShare(Query &query, const RowShape &shape)
      : RowShare(query, shape), rowSize(shape.size) {
    startTable(kFirstEntries);
  }

  void *view() override { return &table; }

  std::byte *addGroup(abi::Word hash, uint64_t *entry) {
    abi::RowCursor &cursor = cursors.keyed;
    if (room == 0 || cursor.next == cursor.end)
      entry = makeRoom(hash, entry);
    --room;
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

private:
  static constexpr size_t kFirstEntries = size_t{1} << 10;
  static constexpr size_t kCachedEntries = size_t{1} << 16;
  /// The table leaves out the bits by which groups are partitioned. The groups
  /// of an earlier aggregation come a partition at a time, and would all crowd
  /// into one part of it.
  static constexpr int kPartitionBits = 12;
  /// One group in 2^10 is watched for second rows.
  static constexpr int kSampleBits = 10;

  /// Gives the entry that the group should now take.
  uint64_t *makeRoom(abi::Word hash, uint64_t *entry) {
    isEmpty = false;
    if (cursors.keyed.next == cursors.keyed.end)
      grow(cursors.keyed);
    if (room == 0)
      startTable(nextTableSize());
    return isEmpty ? table.entries + (hash >> table.shift & table.mask) : entry;
  }

  bool combinesRows() const override { return table.mask >= kCachedEntries; }

  void forgetRows() override {
    sampledRows = 0;
    sampledGroups.clear();
    // A large table would keep others from the memory that was just freed.
    startTable(std::min(table.mask + 1, largestTable(query.runBytes())));
  }

  static size_t largestTable(size_t bytes) {
    return std::max(std::bit_floor(bytes / sizeof(uint64_t)), kFirstEntries);
  }

  size_t nextTableSize() const {
    const size_t wanted = wantedTableSize();
    return query.isTight(wanted * sizeof(uint64_t))
               ? std::clamp(largestTable(query.runBytes()), table.mask + 1,
                            wanted)
               : wanted;
  }

  size_t wantedTableSize() const {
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
      entries = Buffer::zeroed(query.memory(), size * sizeof(uint64_t));
    }
    table.entries = entries.data<uint64_t>();
    table.shift = 64 - kPartitionBits - std::countr_zero(size);
    table.mask = size - 1;
    // Each collision is a mispredicted branch, so a small table stays sparse.
    room = size <= kCachedEntries ? size / 4 : size / 2;
    isEmpty = true;
  }

  size_t rowSize;
  abi::GroupTable table;
  Buffer entries;
  size_t room = 0;
  /// Whether the table was started since `makeRoom` was last called.
  bool isEmpty = false;
  size_t sampledRows = 0;
  std::unordered_set<abi::Word> sampledGroups;
};

class HashAggregation final : public RowState {
public:
  HashAggregation(Query &query, GroupRows rows)
      : RowState(query, rows.shape), rows(std::move(rows)) {}

  void finish() override {
    std::vector<RowBlock> blocks = joinShares();
    if (runs.empty()) {
      const uint64_t bits =
          Partitioning::bitsFor(countRows(blocks, shape.size) * shape.size);
      runs.push_back(partitionRows(
          query, std::move(blocks), shape.size,
          {.count = size_t{1} << bits, .shift = 64 - bits}, query.memory()));
    }
    forEachTask(query, runs.front().partitions.size(),
                [&](size_t partition) { mergePartition(partition); });
  }

  std::unique_ptr<Scan> scan() const override {
    std::vector<RowSpan> groups;
    for (const PartitionedRows &run : runs)
      groups.insert(groups.end(), run.partitions.begin(), run.partitions.end());
    return scanRows(groups, shape.size);
  }

private:
  std::unique_ptr<Share> createShare() override {
    return std::make_unique<GroupShare>(query, shape);
  }

  /// Leaves the first row of each group, at the front of its piece.
  void mergePartition(size_t partition) {
    const size_t size = shape.size;
    const int partitionBits = std::countr_zero(runs.front().partitions.size());
    const int bits =
        std::bit_width(3 * bytesOf(piecesOf(partition)) / size + 1);
    const size_t mask = (size_t{1} << bits) - 1;
    const Buffer table =
        Buffer::zeroed(query.memory(), (mask + 1) * sizeof(std::byte *));
    auto *entries = table.data<std::byte *>();

    for (PartitionedRows &run : runs) {
      const auto [begin, end] = run.partitions[partition];
      std::byte *kept = begin;
      for (std::byte *row = begin; row != end; row += size) {
        const abi::Word hash = wordOf(row);
        size_t at = hash << partitionBits >> (64 - bits);
        while (entries[at] && (wordOf(entries[at]) != hash ||
                               !rows.tryMerge(entries[at], row)))
          at = (at + 1) & mask;
        if (entries[at])
          continue;
        // Writing a spilled row, even as it was, would send it to disk again.
        if (kept != row)
          copyRow(kept, row, size);
        entries[at] = std::exchange(kept, kept + size);
      }
      run.partitions[partition].end = kept;
    }
  }

  GroupRows rows;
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
