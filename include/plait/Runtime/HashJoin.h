#pragma once

#include "plait/Catalog/Abi.h"
#include "plait/Runtime/Rows.h"
#include "plait/Runtime/State.h"

namespace plait::runtime {

/// The build side of a join.
class HashJoin final : public State {
public:
  struct Options {
    size_t rowSize = 0;
    /// Whether a row's word is its only key rather than a hash.
    bool exactKey = false;
    /// Whether rows start as an `abi::RankedRow`.
    bool ranked = false;
  };

  HashJoin(Query &query, Options options)
      : State(query), rowSize(options.rowSize), exactKey(options.exactKey),
        ranked(options.ranked) {}

  void finish() override;
  /// Gives every row, also those without a key.
  std::unique_ptr<Scan> scan() const override;

  const abi::JoinTable &table() const { return view; }
  /// Of a join with an exact key. It lasts as long as the join.
  KeyFilter keyFilter();

private:
  std::unique_ptr<Share> createShare() override;

  void findKeyRange(std::span<const RowBlock> blocks);
  void chooseBuckets();
  void fillBuckets(RowSpan partition, uint64_t firstBucket, uint64_t endBucket);
  void sortBuckets(RowSpan partition, uint64_t firstBucket, uint64_t endBucket);
  void fillKeyBits();

  size_t rowSize;
  bool exactKey;
  bool ranked;
  abi::JoinTable view;
  KeyFilter keys;
  PartitionedRows rows;
  std::vector<RowBlock> unkeyed;
  Buffer directory;
  Buffer emptyRow;
  Buffer keyBits;
};

} // namespace plait::runtime
