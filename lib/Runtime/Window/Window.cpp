#include "../BatchShare.h"
#include "../Parallel.h"
#include "Partition.h"

#include <deque>

namespace plait::runtime {
namespace {

struct CollectingShare final : SegmentShare {
  using SegmentShare::SegmentShare;

  void consume(size_t count) override { keep(0, count); }
};

std::unique_ptr<CallEvaluator> createEvaluator(const CallSite &site) {
  const auto *function = std::get_if<WindowFunction>(&site.call.function);
  if (function && *function <= WindowFunction::NthValue)
    return createPositionEvaluator(site);
  if (function && *function == WindowFunction::NthSmallest)
    return createNthSmallestEvaluator(site);
  return createAggregateEvaluator(site);
}

class Window final : public State {
public:
  Window(Query &query, WindowOptions options)
      : State(query), options(std::move(options)) {}

  void finish() override {
    unsorted = SegmentShare::takeInOrder(sharesAs<SegmentShare>());
    dropShares();
    SortedRows sorted = sortRows(query, unsorted, options.order);
    gather(sorted.entries);
    sorted.memory = {};

    const std::vector<RowRange> pieces = cutIntoPieces(sorted.firstDifferences);
    for (size_t i = 0; i < pieces.size() * options.calls.size(); ++i)
      strings.emplace_back(query.memory());
    // Calls are tasks of their own, so that one huge partition uses more
    // threads.
    forEachTask(query, strings.size(), [&](size_t task) {
      evaluate(task % options.calls.size(), pieces[task / options.calls.size()],
               sorted.firstDifferences, strings[task]);
    });
  }

  std::unique_ptr<Scan> scan() const override { return scanChunks({rows}); }

private:
  std::unique_ptr<Share> createShare() override {
    return std::make_unique<CollectingShare>(options.formats, query);
  }

  void gather(std::span<const SortEntry> entries) {
    Formats formats = options.formats;
    for (const WindowCall &call : options.calls)
      formats.push_back({call.result.physical(), call.nullable});
    rows = createChunk(formats, query.sharedMemory());
    rows->extend(entries.size());
    forEachPiece(query, entries.size(), kChunkRows,
                 [&](size_t begin, size_t end) {
                   gatherViews(*rows, begin, unsorted,
                               entries.subspan(begin, end - begin));
                 });
    if (std::ranges::count(options.formats, PhysicalType::String,
                           &storage::VectorFormat::type) == 0)
      unsorted.clear();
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
    const Buffer memory(query.memory(), (piece.size() + 1) * sizeof(size_t));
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
  /// They hold the bytes of the strings in `rows`.
  std::vector<ChunkPtr> unsorted;
  std::deque<Arena> strings;
  std::shared_ptr<storage::Chunk> rows;
};

} // namespace

std::unique_ptr<State> createWindow(Query &query, WindowOptions options) {
  return std::make_unique<Window>(query, std::move(options));
}

} // namespace plait::runtime
