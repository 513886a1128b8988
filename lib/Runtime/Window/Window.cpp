#include "../Parallel.h"
#include "../SortedSlices.h"
#include "Partition.h"

#include <deque>

namespace plait::runtime {
namespace {

std::unique_ptr<CallEvaluator> createEvaluator(const CallSite &site) {
  const auto *function = std::get_if<WindowFunction>(&site.call.function);
  if (function && *function <= WindowFunction::NthValue)
    return createPositionEvaluator(site);
  if (function && *function == WindowFunction::NthSmallest)
    return createNthSmallestEvaluator(site);
  return createAggregateEvaluator(site);
}

/// All sorted rows make one chunk, so that a call can reach any row of its
/// partition. Calls move through it from front to back, and so it may spill.
class Window final : public State {
public:
  Window(Query &query, WindowOptions options)
      : State(query), options(std::move(options)) {}

  void finish() override {
    const Buffer memory = sort();
    const std::span differences(memory.data<uint16_t>(), rows->size());
    const std::vector<RowRange> pieces = cutIntoPieces(differences);
    const size_t calls = options.calls.size();
    const auto arenas = addArenas(pieces.size() * calls);
    // Calls are tasks of their own, so that one huge partition uses more
    // threads.
    forEachTask(query, pieces.size() * calls, [&](size_t task) {
      evaluate(task % calls, pieces[task / calls], differences, arenas[task]);
    });
  }

  std::unique_ptr<Scan> scan() const override { return scanChunks({rows}); }

private:
  std::unique_ptr<Share> createShare() override {
    return std::make_unique<SortShare>(sorting, query);
  }

  std::deque<Arena>::iterator addArenas(size_t count) {
    for (size_t i = 0; i < count; ++i)
      strings.emplace_back(*query.bulkMemory());
    return strings.end() - count;
  }

  /// Fills `rows`, and gives their first differences.
  Buffer sort() {
    SortedSlices slices(query, sharesAs<SortShare>(), options.order);
    dropShares();
    Formats formats = options.formats;
    for (const WindowCall &call : options.calls)
      formats.push_back({call.result.physical(), call.nullable});
    rows = createChunk(formats, query.bulkMemory());

    Buffer differences;
    size_t done = 0;
    while (std::optional<SortedSlice> slice = slices.next()) {
      // By now the sort has freed its scratch.
      if (done == 0) {
        rows->extend(slices.rowCount());
        differences =
            Buffer(*query.bulkMemory(), rows->size() * sizeof(uint16_t));
      }
      gather(*slice, done, /*copiesStrings=*/slices.isSpilled());
      std::ranges::copy(slice->sorted.firstDifferences,
                        differences.data<uint16_t>() + done);
      done += slice->sorted.entries.size();
      if (!slices.isSpilled() &&
          std::ranges::count(options.formats, PhysicalType::String,
                             &storage::VectorFormat::type) > 0)
        unsorted = std::move(slice->chunks);
    }
    return differences;
  }

  void gather(const SortedSlice &slice, size_t first, bool copiesStrings) {
    const std::span<const SortEntry> entries = slice.sorted.entries;
    const size_t columns = options.formats.size();
    const auto arenas = addArenas(divideRoundingUp(entries.size(), kChunkRows));
    forEachPiece(query, entries.size(), kChunkRows,
                 [&](size_t begin, size_t end) {
                   gatherViews(*rows, first + begin, columns, slice.chunks,
                               entries.subspan(begin, end - begin));
                   if (copiesStrings)
                     keepStrings(*rows, first + begin, end - begin, columns,
                                 arenas[begin / kChunkRows]);
                 });
  }

  /// Each piece is some whole partitions.
  std::vector<RowRange>
  cutIntoPieces(std::span<const uint16_t> differences) const {
    std::vector<RowRange> pieces;
    for (size_t begin = 0; begin < differences.size();
         begin = pieces.back().end) {
      size_t end = options.partitionKeys == 0
                       ? differences.size()
                       : std::min(begin + kChunkRows, differences.size());
      while (end < differences.size() &&
             differences[end] >= options.partitionKeys)
        ++end;
      pieces.push_back({begin, end});
    }
    return pieces;
  }

  void evaluate(size_t call, RowRange piece,
                std::span<const uint16_t> differences, Arena &arena) const {
    const std::unique_ptr<CallEvaluator> evaluator = createEvaluator(
        {query, options, options.calls[call], *rows,
         WindowColumn::of(*rows, options.formats.size() + call), arena});
    const size_t bytes = (piece.size() + 1) * sizeof(size_t);
    const Buffer memory(
        bytes > query.runBytes() ? *query.bulkMemory() : query.memory(), bytes);
    auto *groups = memory.data<size_t>();
    groups[0] = piece.begin;
    size_t count = 1;
    for (size_t row = piece.begin + 1; row <= piece.end; ++row) {
      groups[count] = row;
      if (row < piece.end && differences[row] >= options.partitionKeys) {
        count += differences[row] < options.order.size() ? 1 : 0;
        continue;
      }
      evaluator->evaluate({{groups[0], row}, {groups, count + 1}});
      groups[0] = row;
      count = 1;
    }
  }

  WindowOptions options;
  BufferOptions sorting{options.formats, options.order};
  /// These two hold the bytes of the strings in `rows`.
  std::vector<ChunkPtr> unsorted;
  std::deque<Arena> strings;
  std::shared_ptr<storage::Chunk> rows;
};

} // namespace

std::unique_ptr<State> createWindow(Query &query, WindowOptions options) {
  return std::make_unique<Window>(query, std::move(options));
}

} // namespace plait::runtime
