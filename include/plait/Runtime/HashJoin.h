#pragma once

#include "plait/Catalog/Abi.h"
#include "plait/Runtime/KeySet.h"
#include "plait/Runtime/State.h"

#include <map>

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
  /// It lasts as long as the join.
  KeyFilter keyFilter(KeyField field);

private:
  std::unique_ptr<Share> createShare() override;

  /// False where the keys are too sparse.
  bool indexByKey(const KeySet &keys);
  void indexByHash();
  void fillBuckets(RowSpan partition, uint64_t firstBucket, uint64_t endBucket);
  void sortBuckets(RowSpan partition, uint64_t firstBucket, uint64_t endBucket);

  size_t rowSize;
  bool exactKey;
  bool ranked;
  abi::JoinTable view;
  PartitionedRows rows;
  std::vector<RowBlock> unkeyed;
  Buffer directory;
  Buffer emptyRow;
  /// By the offsets of their fields.
  std::map<size_t, KeySet> keySets;
};

} // namespace plait::runtime
