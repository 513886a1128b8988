#include "plait/Storage/SliceScan.h"

#include "FilterChain.h"
#include "LeaderFilter.h"
#include "OutputColumn.h"

namespace plait::storage {
namespace {

struct SliceScan final : Scan {
  SliceScan(const Table &table, ScanRequest wanted, MemoryAccount &memory,
            SourceFactory factory)
      : table(table), request(std::move(wanted)), memory(memory),
        factory(std::move(factory)) {
    for (const ScanFilter &filter : request.filters)
      filters.push_back(
          {.column = filter.column,
           .predicate = compilePredicate(
               filter, table.schema()[filter.column].type.physical()),
           .isHint = std::holds_alternative<KeyFilter>(filter.test),
           .original = &filter});
    if (request.leaders)
      firstLimit = leaderFilter()->findFirstLimit(*this->factory(), filters);
  }

  std::unique_ptr<LeaderFilter> leaderFilter() const {
    if (!request.leaders)
      return nullptr;
    const size_t column = request.columns[request.leaders->column].column;
    auto filter = std::make_unique<LeaderFilter>(*request.leaders, column,
                                                 table.schema()[column].type);
    if (firstLimit)
      filter->narrowTo(*firstLimit);
    return filter;
  }

  std::unique_ptr<MorselReader> openReader() override;

  /// Morsels that the filters rule out count as ones of average size.
  double progress() const override {
    const double morselRows =
        static_cast<double>(rowsRead) / std::max<double>(morselsRead, 1);
    return morselRows * static_cast<double>(morselsRead + morselsSkipped) /
           std::max(table.estimateRows(), 1.0);
  }

  /// The table's dictionary, if `column` asks for positions in it.
  std::span<const StringView> codesOf(const ScanColumn &column) const {
    if (table.schema()[column.column].type.isString() && isInteger(column.as))
      return table.statistics(column.column).dictionary;
    return {};
  }

  const Table &table;
  ScanRequest request;
  MemoryAccount &memory;
  SourceFactory factory;
  std::vector<CompiledFilter> filters;
  std::optional<Value> firstLimit;
  std::atomic<uint64_t> cursor = 0;
  std::atomic<uint64_t> rowsRead = 0, morselsRead = 0, morselsSkipped = 0;
};

class SliceReader final : public MorselReader {
public:
  explicit SliceReader(SliceScan &scan)
      : scan(scan), source(scan.factory()),
        slices(*source, scan.table.schema().size()), filters(scan.filters),
        leaders(scan.leaderFilter()) {
    for (const ScanColumn &column : scan.request.columns)
      vectors.push_back(
          outputs.emplace_back(column, scan.codesOf(column), scan.memory)
              .empty());
    batch.columns = vectors.data();
  }

  /// A morsel that the filters rule out is still handed out, without batches,
  /// so that positions have no gaps.
  std::optional<uint64_t> nextMorsel() override {
    scan.morselsRead += rowsInMorsel > 0 ? 1 : 0;
    scan.rowsRead += std::exchange(rowsInMorsel, 0);
    const uint64_t position = scan.cursor++;
    hasRows = false;
    if (!source->openMorsel(position))
      return std::nullopt;
    FilterChain *limit = leaders ? leaders->filter() : nullptr;
    hasRows =
        (!limit || limit->enterMorsel(*source)) && filters.enterMorsel(*source);
    scan.morselsSkipped += hasRows ? 0 : 1;
    return position;
  }

  const Batch *nextBatch() override {
    const size_t rows = hasRows ? source->nextRows() : 0;
    hasRows = rows != 0;
    if (!hasRows)
      return nullptr;
    rowsInMorsel += rows;
    slices.forget();
    selection.reset(rows);
    if (leaders && leaders->filter())
      leaders->filter()->apply(slices, selection);
    filters.apply(slices, selection);
    if (leaders && !selection.empty())
      followLeaders();
    for (size_t i = 0; i < outputs.size(); ++i)
      vectors[i] = selection.empty() ? outputs[i].empty() : deliver(i);
    batch.size = static_cast<int64_t>(selection.count());
    return &batch;
  }

private:
  Vector deliver(size_t output) {
    return outputs[output].deliver(
        slices.get(outputs[output].source(), selection), selection);
  }

  void followLeaders() {
    const size_t key = scan.request.leaders->column;
    if (leaders->note(deliver(key), scan.request.columns[key].as,
                      selection.count()))
      leaders->filter()->apply(slices, selection);
  }

  SliceScan &scan;
  std::unique_ptr<SliceSource> source;
  SliceCache slices;
  FilterChain filters;
  std::unique_ptr<LeaderFilter> leaders;
  Selection selection;
  std::vector<OutputColumn> outputs;
  std::vector<Vector> vectors;
  Batch batch;
  bool hasRows = false;
  uint64_t rowsInMorsel = 0;
};

std::unique_ptr<MorselReader> SliceScan::openReader() {
  return std::make_unique<SliceReader>(*this);
}

} // namespace

std::unique_ptr<Scan> scanSlices(const Table &table, ScanRequest request,
                                 MemoryAccount &memory, SourceFactory factory) {
  return std::make_unique<SliceScan>(table, std::move(request), memory,
                                     std::move(factory));
}

} // namespace plait::storage
