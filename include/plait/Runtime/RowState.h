#pragma once

#include "plait/Runtime/Rows.h"
#include "plait/Runtime/State.h"

namespace plait::runtime {

/// The rows that one worker writes through cursors. When memory is short it
/// spills them as *runs*: some megabytes of rows, partitioned by their words,
/// with their strings in the same order. A partition can then be read back
/// alone, as one piece of each run.
class RowShare : public StringShare {
public:
  RowShare(Query &query, const RowShape &shape);

  void *view() override { return &cursors; }
  void betweenBatches() override { spillIfTight(); }

  /// Gives one of the cursors more room, perhaps after spilling.
  void grow(abi::RowCursor &cursor);

protected:
  void spillIfTight();
  /// Whether holding rows for longer makes them fewer.
  virtual bool combinesRows() const { return false; }
  /// Told when no earlier row may be used any more.
  virtual void forgetRows() {}

  Query &query;
  const RowShape &shape;
  abi::JoinBuild cursors;
  RowStore keyed;

private:
  friend class RowState;

  void spill();
  PartitionedRows writeRun(std::vector<RowBlock> blocks,
                           const Partitioning &partitioning);

  RowStore unkeyed;
  std::vector<PartitionedRows> runs;
  std::vector<RowBlock> spilledUnkeyed;
  Arena spilledStrings;
  size_t spilledStringBytes = 0;
};

/// A state whose shares are `RowShare`s.
class RowState : public State {
public:
  RowState(Query &query, RowShape shape)
      : State(query), shape(std::move(shape)) {}

  /// Keeps alive whatever the rows' strings point at.
  std::shared_ptr<const void> stringOwner() const { return strings; }
  void borrowStrings(const std::shared_ptr<const void> &owner) override;

protected:
  std::unique_ptr<Share> createShare() override;

  /// Takes the shares' rows. Gives the keyed ones if all are in memory, with
  /// room for a copy and `extraBytesPerRow`; else they are all in `runs`.
  std::vector<RowBlock> joinShares(size_t extraBytesPerRow = 0);
  /// A partition's piece of each run.
  std::vector<RowSpan> piecesOf(size_t partition) const;

  const RowShape shape;
  std::vector<PartitionedRows> runs;
  std::vector<RowBlock> unkeyed;
  size_t spilledStringBytes = 0;

private:
  struct Strings {
    std::vector<Arena> own;
    std::vector<std::shared_ptr<const void>> borrowed;
  };

  std::shared_ptr<Strings> strings = std::make_shared<Strings>();
};

/// Holds the rows that are to probe a spilled join, and gives them in the order
/// of its partitions, so that the probes need one of those at a time.
class WaitingRows final : public RowState {
public:
  using RowState::RowState;

  void finish() override;
  std::unique_ptr<Scan> scan() const override;
};

} // namespace plait::runtime
