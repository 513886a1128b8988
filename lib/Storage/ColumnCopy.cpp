#include "plait/Storage/ColumnCopy.h"

#include "BlockEncoder.h"
#include "BlockTable.h"
#include "plait/Support/Error.h"

#include <tbb/parallel_for.h>

#include <deque>

namespace plait::storage {
namespace {

struct BlockCopy final : ColumnCopy {
  BlockCopy(TableContents contents, std::vector<uint64_t> morsels)
      : table(std::move(contents)), morsels(std::move(morsels)) {}

  static const BlockCopy &of(const ColumnCopy &copy) {
    return dynamic_cast<const BlockCopy &>(copy);
  }

  uint64_t rows() const override { return table.contents().rows; }
  size_t byteSize() const override { return table.contents().memory->used(); }
  ColumnStatistics statistics() const override { return table.statistics(0); }

  BlockTable table;
  /// The morsel that each block is from.
  std::vector<uint64_t> morsels;
};

/// Encodes what one thread reads of one column.
class CopyWriter {
public:
  CopyWriter(VectorFormat format, MemoryAccount &memory)
      : pending({&format, 1}, memory), encoder(memory) {}

  void append(uint64_t morsel, const Vector &values, int64_t count) {
    if (morsel != lastMorsel || pending.size() == kBlockRows)
      flush();
    if (pending.size() % kBatchSize != 0)
      throw Error("the table's batches are uneven");
    lastMorsel = morsel;
    pending.append({.size = count, .columns = &values});
  }

  void flush() {
    if (pending.size() == 0)
      return;
    blocks.push_back({lastMorsel, encoder.encode(pending, 0, {&sketch, 1})});
    pending.clear();
  }

  std::vector<PlacedBlock> blocks;
  DistinctSketch sketch;

private:
  Chunk pending;
  BlockEncoder encoder;
  uint64_t lastMorsel = 0;
};

std::shared_ptr<const ColumnCopy> joinWriters(TableContents table,
                                              std::deque<CopyWriter> writers) {
  ColumnSummary &summary = table.summaries.emplace_back(table.schema[0].type);
  std::vector<PlacedBlock> blocks;
  for (CopyWriter &writer : writers) {
    std::ranges::move(writer.blocks, std::back_inserter(blocks));
    summary.add(writer.sketch);
  }
  writers.clear();
  std::ranges::stable_sort(blocks, {}, &PlacedBlock::morsel);
  std::vector<uint64_t> morsels;
  for (PlacedBlock &placed : blocks) {
    morsels.push_back(placed.morsel);
    table.add(std::move(placed.block));
  }
  return std::make_shared<BlockCopy>(std::move(table), std::move(morsels));
}

/// Reads the blocks of single columns side by side, a block as a morsel.
class ZippedSource final : public SliceSource {
public:
  /// `lists` goes by column, and is null for those that are not read.
  ZippedSource(std::span<const BlockList *const> lists, MemoryAccount &memory)
      : sources(lists.size()) {
    for (size_t column = 0; column < lists.size(); ++column)
      if (lists[column]) {
        sources[column] = readBlocks(*lists[column], memory);
        open.push_back(sources[column].get());
      }
  }

  bool has(size_t column) const { return sources[column] != nullptr; }

  bool openMorsel(uint64_t position) override {
    return std::ranges::all_of(open, [&](SliceSource *source) {
      return source->openMorsel(position);
    });
  }
  bool canGoBack() const override { return true; }
  Bounds bounds(size_t column) override { return sources[column]->bounds(0); }
  size_t nextRows() override {
    size_t rows = 0;
    for (SliceSource *source : open)
      rows = source->nextRows();
    return rows;
  }
  Slice read(size_t column, const Selection &selection) override {
    return sources[column]->read(0, selection);
  }

private:
  std::vector<std::unique_ptr<SliceSource>> sources;
  std::vector<SliceSource *> open;
};

/// Follows the table's own morsels, and keeps the copies in step. It passes on
/// no `offer`, since the rows that the table left out would break the step.
class MixedSource final : public SliceSource {
public:
  MixedSource(std::unique_ptr<ZippedSource> copies,
              std::span<const uint64_t> morsels,
              std::unique_ptr<SliceSource> rest)
      : copies(std::move(copies)), morsels(morsels), rest(std::move(rest)) {}

  bool openMorsel(uint64_t position) override {
    const auto found = std::ranges::equal_range(morsels, position);
    nextBlock = found.begin() - morsels.begin();
    isOneBlock = found.size() == 1;
    isOpen = !found.empty() && copies->openMorsel(nextBlock++);
    return rest->openMorsel(position);
  }

  Bounds bounds(size_t column) override {
    return isOneBlock && copies->has(column) ? copies->bounds(column)
                                             : rest->bounds(column);
  }

  size_t nextRows() override {
    const size_t rows = rest->nextRows();
    if (rows == 0)
      return 0;
    size_t copied = isOpen ? copies->nextRows() : 0;
    if (copied == 0 && copies->openMorsel(nextBlock++))
      copied = copies->nextRows();
    if (copied != rows)
      throw Error("a file changed after it was opened");
    return rows;
  }

  Slice read(size_t column, const Selection &selection) override {
    return copies->has(column) ? copies->read(column, selection)
                               : rest->read(column, selection);
  }

private:
  std::unique_ptr<ZippedSource> copies;
  std::span<const uint64_t> morsels;
  std::unique_ptr<SliceSource> rest;
  size_t nextBlock = 0;
  bool isOpen = false;
  bool isOneBlock = false;
};

} // namespace

ColumnCopies copyColumns(const Table &table, std::span<const size_t> columns,
                         const std::shared_ptr<MemoryAccount> &memory,
                         const std::function<void()> &checkpoint) {
  const int threads = tbb::this_task_arena::max_concurrency();
  ScanRequest request;
  std::vector<TableContents> contents;
  std::vector<std::deque<CopyWriter>> writers(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    const Field &field = table.schema()[columns[i]];
    request.columns.push_back({columns[i], field.type.physical()});
    contents.push_back({std::make_shared<MemoryAccount>(memory), {field}});
    for (int thread = 0; thread < threads; ++thread)
      writers[i].emplace_back(VectorFormat{field.type.physical()},
                              *contents[i].memory);
  }

  const std::unique_ptr<Scan> scan = table.scan(std::move(request), *memory);
  tbb::parallel_for(0, threads, [&](int thread) {
    const std::unique_ptr<MorselReader> reader = scan->openReader();
    while (const std::optional<uint64_t> morsel = reader->nextMorsel()) {
      while (const Batch *batch = reader->nextBatch()) {
        checkpoint();
        for (size_t i = 0; i < columns.size(); ++i)
          writers[i][thread].append(*morsel, batch->columns[i], batch->size);
      }
    }
    for (std::deque<CopyWriter> &column : writers)
      column[thread].flush();
  });

  ColumnCopies copies;
  for (size_t i = 0; i < columns.size(); ++i)
    copies.push_back(joinWriters(contents[i], std::move(writers[i])));
  return copies;
}

std::unique_ptr<SliceSource> readCopies(const ColumnCopies &copies,
                                        std::unique_ptr<SliceSource> rest,
                                        MemoryAccount &memory) {
  std::vector<const BlockList *> lists(copies.size());
  const BlockCopy *any = nullptr;
  for (size_t column = 0; column < copies.size(); ++column)
    if (copies[column]) {
      any = &BlockCopy::of(*copies[column]);
      lists[column] = &any->table.contents().blocks;
    }
  if (!any)
    return rest;
  auto zipped = std::make_unique<ZippedSource>(lists, memory);
  if (!rest)
    return zipped;
  return std::make_unique<MixedSource>(std::move(zipped), any->morsels,
                                       std::move(rest));
}

std::optional<double> estimateFromCopies(const Table &table,
                                         const ColumnCopies &copies,
                                         std::span<const ScanFilter> filters,
                                         MemoryAccount &memory) noexcept {
  return estimateFromSample(table, filters, memory, [&] {
    std::vector<const BlockList *> lists(copies.size());
    for (const ScanFilter &filter : filters)
      lists[filter.column] =
          &BlockCopy::of(*copies[filter.column]).table.sampleOf(0);
    return std::make_unique<ZippedSource>(lists, memory);
  });
}

} // namespace plait::storage
