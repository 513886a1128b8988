#include "plait/Runtime/RowState.h"

#include "Parallel.h"
#include "Worker.h"

namespace plait::runtime {
namespace {

/// Copies what rows point at to an arena.
class Relocator final : KernelContext {
public:
  Relocator(Query &query, const RowShape &shape, Arena &arena)
      : query(query), shape(shape), arena(arena) {}

  void relocate(RowSpan rows) {
    for (std::byte *row = rows.begin; row != rows.end; row += shape.size) {
      for (const size_t offset : shape.strings) {
        StringView text;
        std::memcpy(static_cast<void *>(&text), row + offset, sizeof text);
        text = arena.keep(text);
        std::memcpy(row + offset, &text, sizeof text);
        bytes += text.isInline() ? 0 : text.size();
      }
      for (const auto &[offset, relocateState] : shape.kernels)
        if (!relocateState(*this, row + offset))
          query.throwIfStopped();
    }
  }

  /// Of the strings so far.
  size_t bytes = 0;

private:
  char *allocate(size_t size) noexcept override {
    return query.guard([&] { return arena.allocate(size); });
  }
  void fail(std::string message) noexcept override {
    query.fail(Error(message));
  }

  Query &query;
  const RowShape &shape;
  Arena &arena;
};

} // namespace

RowShare::RowShare(Query &query, const RowShape &shape)
    : StringShare(query.memory()), query(query), shape(shape),
      keyed(query, shape.size, cursors.keyed),
      unkeyed(query, shape.size, cursors.unkeyed),
      spilledStrings(*query.spilledMemory()) {}

void RowShare::grow(abi::RowCursor &cursor) {
  spillIfTight();
  (&cursor == &cursors.keyed ? keyed : unkeyed).grow();
}

void RowShare::spillIfTight() {
  const size_t held = keyed.bytes() + unkeyed.bytes() + stringBytes;
  // After one run, all rows will go to disk, and waiting only takes memory.
  if (runs.empty() || combinesRows() ? query.shouldSpill(held)
                                     : held >= query.runBytes())
    spill();
}

void RowShare::spill() {
  std::vector<RowBlock> blocks;
  keyed.moveTo(blocks);
  // Writing a run touches all of it at once, so it must be small.
  for (auto block = blocks.begin(); block != blocks.end();) {
    std::vector<RowBlock> some;
    for (size_t bytes = 0;
         block != blocks.end() && bytes < query.runBytes() / 4 * 5;
         bytes += some.back().rows.bytes())
      some.push_back(std::move(*block++));
    runs.push_back(writeRun(std::move(some), Partitioning::ofRuns(query)));
  }

  blocks.clear();
  unkeyed.moveTo(blocks);
  if (!blocks.empty()) {
    PartitionedRows run = writeRun(std::move(blocks), {});
    spilledUnkeyed.push_back({std::move(run.memory), run.partitions.front()});
  }
  takeStrings();
  forgetRows();
}

PartitionedRows RowShare::writeRun(std::vector<RowBlock> blocks,
                                   const Partitioning &partitioning) {
  PartitionedRows run = partitionRows(query, std::move(blocks), shape.size,
                                      partitioning, *query.spilledMemory());
  if (shape.hasPointers()) {
    Relocator relocator(query, shape, spilledStrings);
    relocator.relocate(
        {run.partitions.front().begin, run.partitions.back().end});
    spilledStringBytes += relocator.bytes;
  }
  return run;
}

std::unique_ptr<Share> RowState::createShare() {
  return std::make_unique<RowShare>(query, shape);
}

void RowState::borrowStrings(const std::shared_ptr<const void> &owner) {
  if (!shape.strings.empty())
    strings->borrowed.push_back(owner);
}

std::vector<RowBlock> RowState::joinShares(size_t extraBytesPerRow) {
  const std::vector<RowShare *> shares = sharesAs<RowShare>();
  size_t rows = 0;
  bool hasSpilled = false;
  for (const RowShare *share : shares) {
    rows += share->keyed.bytes() / shape.size;
    hasSpilled |= !share->runs.empty();
  }
  if (hasSpilled || !query.canAfford(rows * (shape.size + extraBytesPerRow))) {
    forEachTask(query, shares.size(), [&](size_t i) { shares[i]->spill(); });
    strings->borrowed.clear();
  }

  std::vector<RowBlock> blocks;
  for (RowShare *share : shares) {
    share->keyed.moveTo(blocks);
    share->unkeyed.moveTo(unkeyed);
    std::ranges::move(share->runs, std::back_inserter(runs));
    std::ranges::move(share->spilledUnkeyed, std::back_inserter(unkeyed));
    strings->own.push_back(share->takeStrings());
    strings->own.push_back(std::move(share->spilledStrings));
    spilledStringBytes += share->spilledStringBytes;
  }
  dropShares();
  return blocks;
}

std::vector<RowSpan> RowState::piecesOf(size_t partition) const {
  std::vector<RowSpan> pieces;
  for (const PartitionedRows &run : runs)
    if (run.partitions[partition].bytes() > 0)
      pieces.push_back(run.partitions[partition]);
  return pieces;
}

void WaitingRows::finish() {
  std::vector<RowBlock> blocks = joinShares();
  if (runs.empty())
    runs.push_back(partitionRows(query, std::move(blocks), shape.size,
                                 Partitioning::ofRuns(query), query.memory()));
}

std::unique_ptr<Scan> WaitingRows::scan() const {
  std::vector<RowSpan> spans;
  for (size_t i = 0; i < runs.front().partitions.size(); ++i)
    std::ranges::copy(piecesOf(i), std::back_inserter(spans));
  return scanRows(spans, shape.size);
}

} // namespace plait::runtime

std::byte *plait::abi::plaitGrowRows(Worker *worker,
                                     RowCursor *cursor) noexcept {
  auto &self = runtime::Worker::from(worker);
  return self.guard([&] {
    self.shareAs<runtime::RowShare>().grow(*cursor);
    return cursor->next;
  });
}
