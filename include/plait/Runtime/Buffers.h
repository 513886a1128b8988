#pragma once

#include "plait/Runtime/Sort.h"
#include "plait/Runtime/State.h"
#include "plait/Storage/ColumnTable.h"

/// The states that generated code feeds through `plaitFlush`.
namespace plait::runtime {

/// Which rows a buffer keeps, as `operate.bufferInit` describes it.
struct BufferOptions {
  Formats formats;
  std::vector<SortKey> order;
  std::optional<uint64_t> limit;
  uint64_t offset = 0;
  size_t per = 0;

  /// How many leading rows can be in the result.
  uint64_t rowsNeeded() const { return limit ? offset + *limit : UINT64_MAX; }
  /// Of `count` rows that follow `before` others, the first that is kept and
  /// the one after the last.
  std::pair<size_t, size_t> keptOf(uint64_t before, size_t count) const {
    return {std::clamp(offset, before, before + count) - before,
            std::clamp(rowsNeeded(), before, before + count) - before};
  }
};

/// Rows in order.
class RowBuffer : public State {
public:
  using State::State;

  /// Removes the leading rows whose place is settled: before `finish`, none of
  /// a sorted buffer. Only for when no pipeline is running.
  virtual std::vector<ChunkPtr> takeRows() = 0;

  /// Asks that pipelines pause once about this many rows could be taken.
  virtual void pauseAt(uint64_t rows) {}
  /// After `takeRows`, whether no further row could be of use.
  virtual bool isComplete() const { return false; }
};

std::unique_ptr<RowBuffer> createBuffer(Query &query, BufferOptions options);

/// A buffer that keeps nothing, and passes each row on to `table`, which must
/// outlive it.
std::unique_ptr<RowBuffer> createTableFeed(Query &query, Formats formats,
                                           storage::TableBuilder &table);

} // namespace plait::runtime
