#include "plait/Storage/ColumnTable.h"

#include "BlockEncoder.h"
#include "BlockTable.h"

#include <tbb/parallel_for.h>

#include <deque>

namespace plait::storage {
namespace {

Chunk makeChunk(const Schema &schema, MemoryAccount &memory) {
  std::vector<VectorFormat> formats;
  for (const Field &field : schema)
    formats.push_back({field.type.physical()});
  return {formats, memory};
}

class BlockWriter final : public TableWriter {
public:
  BlockWriter(const Schema &schema, MemoryAccount &memory)
      : sketches(schema.size()), pending(makeChunk(schema, memory)),
        encoder(memory) {}

  void append(uint64_t morsel, const Batch &batch) override {
    // Another writer may hold the rows of a morsel in between.
    if (morsel > lastMorsel + 1 || stringBytes >= kBlockStringBytes ||
        pending.size() + batch.size > kBlockRows)
      flush();
    if (pending.size() == 0)
      firstMorsel = morsel;
    lastMorsel = morsel;
    pending.append(batch);
    for (size_t column = 0; column < pending.columnCount(); ++column)
      if (pending.format(column).type == PhysicalType::String)
        stringBytes += totalLength(
            {static_cast<const StringView *>(batch.columns[column].values),
             static_cast<size_t>(batch.size)});
  }

  void flush() {
    if (pending.size() == 0)
      return;
    blocks.push_back(
        {firstMorsel, encoder.encode(pending, stringBytes, sketches)});
    pending.clear();
    stringBytes = 0;
  }

  std::vector<PlacedBlock> blocks;
  std::vector<DistinctSketch> sketches;

private:
  Chunk pending;
  size_t stringBytes = 0;
  uint64_t firstMorsel = 0;
  uint64_t lastMorsel = 0;
  BlockEncoder encoder;
};

/// Neighbouring blocks that are to become one.
struct Run {
  size_t first = 0;
  size_t count = 1;
  /// The sum of the blocks' sizes, without columns.
  Block size;
};

/// Groups the small blocks, of which those from `firstNew` on are new. An old
/// one is rewritten only to grow by half, so that however a table is filled, a
/// row is copied a logarithmic number of times.
std::vector<Run> planMerges(const BlockList &blocks, size_t firstNew) {
  std::vector<Run> runs;
  for (size_t i = 0; i < blocks.size(); ++i) {
    Run run{.first = i, .size = {blocks[i]->rows, blocks[i]->stringBytes}};
    while (i >= firstNew && !runs.empty() && run.size.isSmall()) {
      const Run &before = runs.back();
      const bool isOld = before.first + before.count <= firstNew;
      if (!before.size.isSmall() ||
          (isOld && before.size.rows > 2 * run.size.rows))
        break;
      run.first = before.first;
      run.count += before.count;
      run.size.rows += before.size.rows;
      run.size.stringBytes += before.size.stringBytes;
      runs.pop_back();
    }
    runs.push_back(std::move(run));
  }
  std::erase_if(runs, [](const Run &run) { return run.count == 1; });
  return runs;
}

/// Puts the merged block in the place of the run's first, and null in the rest.
void merge(const Run &run, TableContents &table) {
  const auto parts = std::span(table.blocks).subspan(run.first, run.count);
  Chunk rows = makeChunk(table.schema, *table.memory);
  rows.extend(run.size.rows);
  for (size_t column = 0; column < rows.columnCount(); ++column) {
    size_t to = 0;
    for (const auto &part : parts)
      for (size_t row = 0; row < part->rows; ++row)
        part->columns[column].copyRow(row, rows, column, to++);
  }
  auto merged = BlockEncoder(*table.memory).encode(rows, run.size.stringBytes);
  std::ranges::fill(parts, nullptr);
  parts.front() = std::move(merged);
}

class BlockTableBuilder final : public TableBuilder {
public:
  explicit BlockTableBuilder(TableContents start)
      : memory(start.memory), table(std::move(start)) {}

  TableWriter &addWriter() override {
    const std::scoped_lock lock(mutex);
    return writers.emplace_back(table.schema, *memory);
  }

  std::shared_ptr<const Table> finish() override {
    const size_t firstNew = table.blocks.size();
    for (PlacedBlock &placed : drainWriters())
      table.add(std::move(placed.block));
    const std::vector<Run> runs = planMerges(table.blocks, firstNew);
    tbb::parallel_for(size_t{0}, runs.size(),
                      [&](size_t i) { merge(runs[i], table); });
    // Strings that had a dictionary in each part may have none in the whole.
    for (const Run &run : runs)
      table.summarize(*table.blocks[run.first]);
    std::erase(table.blocks, nullptr);
    return std::make_shared<BlockTable>(std::move(table));
  }

private:
  /// The new blocks, in order.
  std::vector<PlacedBlock> drainWriters() {
    tbb::parallel_for(size_t{0}, writers.size(),
                      [&](size_t i) { writers[i].flush(); });
    std::vector<PlacedBlock> blocks;
    for (BlockWriter &writer : writers) {
      std::ranges::move(writer.blocks, std::back_inserter(blocks));
      for (size_t column = 0; column < table.summaries.size(); ++column)
        table.summaries[column].add(writer.sketches[column]);
    }
    writers.clear();
    std::ranges::stable_sort(blocks, {}, &PlacedBlock::morsel);
    return blocks;
  }

  std::shared_ptr<MemoryAccount> memory;
  TableContents table;
  std::mutex mutex;
  std::deque<BlockWriter> writers;
};

} // namespace

std::unique_ptr<TableBuilder>
createTable(Schema schema, std::shared_ptr<MemoryAccount> memory) {
  TableContents empty{.memory = std::move(memory), .schema = std::move(schema)};
  for (const Field &field : empty.schema)
    empty.summaries.emplace_back(field.type);
  return std::make_unique<BlockTableBuilder>(std::move(empty));
}

std::unique_ptr<TableBuilder> extendTable(const Table &table) {
  return std::make_unique<BlockTableBuilder>(
      dynamic_cast<const BlockTable &>(table).contents());
}

} // namespace plait::storage
