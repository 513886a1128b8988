#pragma once

#include "plait/Catalog/Abi.h"
#include "plait/Runtime/KeySet.h"
#include "plait/Runtime/RowState.h"

#include <map>

namespace plait::runtime {

/// The build side of a join.
class HashJoin final : public RowState {
public:
  struct Options {
    RowShape shape;
    /// Whether a row's word is its only key rather than a hash.
    bool exactKey = false;
    /// Whether rows start as an `abi::RankedRow`.
    bool ranked = false;
  };

  HashJoin(Query &query, const Options &options)
      : RowState(query, options.shape), rowSize(shape.size),
        exactKey(options.exactKey), ranked(options.ranked) {}

  void finish() override;
  /// Gives every row, also those without a key.
  std::unique_ptr<Scan> scan() const override;

  const abi::JoinTable &table() const { return view; }
  /// Whether probes are slow unless they come as `WaitingRows`.
  bool isSpilled() const;
  /// It lasts as long as the join.
  KeyFilter keyFilter(KeyField field);

private:
  /// False where the keys are too sparse.
  bool indexByKey(const KeySet &keys);
  void indexByHash();
  /// Makes room for the rows of the runs.
  PartitionedRows allocatePartitions() const;
  /// Fills `partition` with the rows of `pieces`, which lie elsewhere.
  void fillBuckets(RowSpan partition, std::span<const RowSpan> pieces,
                   uint64_t firstBucket, uint64_t endBucket);
  void sortBuckets(RowSpan partition, uint64_t firstBucket, uint64_t endBucket);

  size_t rowSize;
  bool exactKey;
  bool ranked;
  abi::JoinTable view;
  PartitionedRows rows;
  Buffer directory;
  Buffer emptyRow;
  /// By the offsets of their fields.
  std::map<size_t, KeySet> keySets;
};

} // namespace plait::runtime
