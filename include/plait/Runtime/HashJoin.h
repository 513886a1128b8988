#pragma once

#include "plait/Catalog/Abi.h"
#include "plait/Runtime/Rows.h"
#include "plait/Runtime/State.h"

namespace plait::runtime {

/// The build side of a join.
class HashJoin final : public State {
public:
  /// With `exactKey`, a row's word is its only key rather than a hash.
  HashJoin(Query &query, size_t rowSize, bool exactKey)
      : State(query), rowSize(rowSize), exactKey(exactKey) {}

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
  void fillKeyBits();

  size_t rowSize;
  bool exactKey;
  abi::JoinTable view;
  KeyFilter keys;
  PartitionedRows rows;
  std::vector<RowBlock> unkeyed;
  Buffer directory;
  Buffer emptyRow;
  Buffer keyBits;
};

} // namespace plait::runtime
