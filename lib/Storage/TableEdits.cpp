#include "plait/Storage/TableEdits.h"

#include "BlockEncoder.h"
#include "BlockTable.h"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <deque>
#include <map>

namespace plait::storage {
namespace {

const TableContents &contentsOf(const Table &table) {
  return dynamic_cast<const BlockTable &>(table).contents();
}

/// Drops the blocks that are null, and sums up the others anew.
std::shared_ptr<const Table> assemble(TableContents table) {
  std::erase(table.blocks, nullptr);
  table.rows = 0;
  for (ColumnSummary &summary : table.summaries)
    summary.forgetBlocks();
  for (const auto &block : table.blocks) {
    table.rows += block->rows;
    table.summarize(*block);
  }
  return std::make_shared<BlockTable>(std::move(table));
}

size_t stringBytesOf(const Chunk &column) {
  return column.format(0).type == PhysicalType::String
             ? totalLength({column.values<StringView>(0), column.size()})
             : 0;
}

/// Calls `visit` with a column's values, as their own type.
template <typename Visit>
void withValues(const Chunk &column, Visit visit) {
  visitPhysical(column.format(0).type,
                [&]<typename T>() { visit(column.values<T>(0)); });
}

/// Sorts one thread's changes by the block that they fall in.
class ChangeWriter final : public TableWriter {
public:
  ChangeWriter(std::span<const size_t> starts,
               std::span<const VectorFormat> formats, MemoryAccount &memory)
      : starts(starts), formats(formats), memory(memory), run(formats.size()) {}

  void append(uint64_t, const Batch &batch) override {
    const auto *numbers = static_cast<const size_t *>(batch.columns[0].values);
    for (int64_t first = 0, end = 0; first < batch.size; first = end) {
      const auto next = std::ranges::upper_bound(starts, numbers[first]);
      while (end < batch.size && numbers[end] >= next[-1] &&
             numbers[end] < *next)
        ++end;
      for (size_t i = 0; i < run.size(); ++i) {
        const auto &[values, nulls] = batch.columns[i];
        run[i] = {static_cast<const std::byte *>(values) +
                      first * byteWidth(formats[i].type),
                  nulls ? nulls + first : nullptr};
      }
      byBlock.try_emplace(next - 1 - starts.begin(), formats, memory)
          .first->second.append({end - first, run.data()});
    }
  }

  std::map<size_t, Chunk> byBlock;

private:
  std::span<const size_t> starts;
  std::span<const VectorFormat> formats;
  MemoryAccount &memory;
  std::vector<Vector> run;
};

/// Collects changes, and then rewrites the blocks that have any.
class Editor : public TableBuilder {
public:
  Editor(const Table &table, std::span<const size_t> changedColumns)
      : table(table), before(contentsOf(table)), memory(*before.memory) {
    for (const auto &block : before.blocks)
      starts.push_back(starts.back() + block->rows);
    for (const size_t column : changedColumns)
      formats.push_back({before.schema[column].type.physical()});
  }

  TableWriter &addWriter() override {
    const std::scoped_lock lock(mutex);
    return writers.emplace_back(starts, formats, memory);
  }

  std::shared_ptr<const Table> finish() override {
    TableContents after = before;
    tbb::enumerable_thread_specific<Workspace> workspaces([&] {
      return Workspace{BlockEncoder(memory),
                       std::vector<DistinctSketch>(before.schema.size())};
    });
    tbb::parallel_for(size_t{0}, before.blocks.size(), [&](size_t block) {
      std::vector<Chunk> changes;
      for (ChangeWriter &writer : writers)
        if (const auto found = writer.byBlock.find(block);
            found != writer.byBlock.end())
          changes.push_back(std::move(found->second));
      if (!changes.empty())
        after.blocks[block] = rewrite(block, changes, workspaces.local());
    });
    for (const Workspace &workspace : workspaces)
      for (size_t column = 0; column < after.summaries.size(); ++column)
        after.summaries[column].add(workspace.sketches[column]);
    return assemble(std::move(after));
  }

protected:
  struct Workspace {
    BlockEncoder encoder;
    std::vector<DistinctSketch> sketches;
  };

  /// Null if no row is left.
  virtual std::shared_ptr<const Block> rewrite(size_t block,
                                               std::span<const Chunk> changes,
                                               Workspace &workspace) const = 0;

  /// One column of a block.
  Chunk decode(size_t block, size_t column) const {
    const VectorFormat format{before.schema[column].type.physical()};
    const BlockList one = {before.blocks[block]};
    const auto scan =
        scanSlices(table, {.columns = {{column, format.type}}}, memory,
                   [&] { return readBlocks(one, memory); });
    Chunk rows({&format, 1}, memory);
    rows.extend(one.front()->rows);
    rows.clear();
    const auto reader = scan->openReader();
    reader->nextMorsel();
    while (const Batch *batch = reader->nextBatch())
      rows.append(*batch);
    return rows;
  }

  const Table &table;
  const TableContents &before;
  MemoryAccount &memory;
  /// The number of each block's first row, then the count of all.
  std::vector<size_t> starts = {0};

private:
  std::vector<VectorFormat> formats = {{PhysicalType::Int64, false}};
  std::mutex mutex;
  std::deque<ChangeWriter> writers;
};

class Updater final : public Editor {
public:
  Updater(const Table &table, std::vector<size_t> changed)
      : Editor(table, changed), columns(std::move(changed)) {}

private:
  std::shared_ptr<const Block> rewrite(size_t index,
                                       std::span<const Chunk> changes,
                                       Workspace &workspace) const override {
    const auto block = std::make_shared<Block>(*before.blocks[index]);
    for (size_t i = 0; i < columns.size(); ++i) {
      Chunk rows = decode(index, columns[i]);
      block->stringBytes -= stringBytesOf(rows);
      for (const Chunk &change : changes)
        overwrite(rows, starts[index], change, i + 1);
      block->stringBytes += stringBytesOf(rows);
      block->columns[columns[i]] = workspace.encoder.encodeColumn(
          rows, 0, &workspace.sketches[columns[i]]);
    }
    return block;
  }

  static void overwrite(Chunk &rows, size_t start, const Chunk &change,
                        size_t column) {
    const auto *numbers = change.values<size_t>(0);
    const uint8_t *fromNulls = change.nulls(column);
    uint8_t *nulls = rows.nulls(0);
    withValues(rows, [&]<typename T>(T *values) {
      const T *from = change.values<T>(column);
      for (size_t i = 0, count = change.size(); i < count; ++i) {
        values[numbers[i] - start] = from[i];
        nulls[numbers[i] - start] = fromNulls[i];
      }
    });
  }

  std::vector<size_t> columns;
};

class Deleter final : public Editor {
public:
  explicit Deleter(const Table &table) : Editor(table, {}) {}

private:
  std::shared_ptr<const Block> rewrite(size_t index,
                                       std::span<const Chunk> changes,
                                       Workspace &workspace) const override {
    const std::vector<uint32_t> kept = survivors(index, changes);
    if (kept.empty())
      return nullptr;
    const auto block = std::make_shared<Block>();
    block->rows = kept.size();
    for (size_t column = 0; column < before.schema.size(); ++column) {
      Chunk all = decode(index, column);
      const VectorFormat format = all.format(0);
      Chunk rows({&format, 1}, memory);
      rows.extend(kept.size());
      lookUp(format.type, all.values(0), kept.data(), kept.size(),
             rows.values(0));
      lookUp(PhysicalType::Int8, all.nulls(0), kept.data(), kept.size(),
             rows.nulls(0));
      block->stringBytes += stringBytesOf(rows);
      block->columns.push_back(workspace.encoder.encodeColumn(rows, 0));
    }
    return block;
  }

  std::vector<uint32_t> survivors(size_t index,
                                  std::span<const Chunk> changes) const {
    std::vector<uint8_t> stays(before.blocks[index]->rows, 1);
    for (const Chunk &change : changes)
      for (const size_t number :
           std::span(change.values<size_t>(0), change.size()))
        stays[number - starts[index]] = 0;
    std::vector<uint32_t> kept(stays.size());
    size_t count = 0;
    for (uint32_t row = 0; row < stays.size(); ++row) {
      kept[count] = row;
      count += stays[row];
    }
    kept.resize(count);
    return kept;
  }
};

Segment nullSegment(LogicalType type, size_t rows, MemoryAccount &memory) {
  const VectorFormat format{type.physical()};
  Chunk nulls({&format, 1}, memory);
  nulls.extend(rows);
  std::memset(nulls.values(0), 0, rows * byteWidth(format.type));
  std::memset(nulls.nulls(0), 1, rows);
  return BlockEncoder(memory).encodeColumn(nulls, 0);
}

} // namespace

std::unique_ptr<TableBuilder> updateRows(const Table &table,
                                         std::vector<size_t> columns) {
  return std::make_unique<Updater>(table, std::move(columns));
}

std::unique_ptr<TableBuilder> deleteRows(const Table &table) {
  return std::make_unique<Deleter>(table);
}

std::shared_ptr<const Table>
pickColumns(const Table &table, Schema schema,
            std::span<const std::optional<size_t>> sources) {
  const TableContents &before = contentsOf(table);
  TableContents after{.memory = before.memory,
                      .schema = std::move(schema),
                      .blocks = before.blocks};
  for (size_t i = 0; i < sources.size(); ++i)
    after.summaries.push_back(sources[i] ? before.summaries[*sources[i]]
                                         : ColumnSummary(after.schema[i].type));
  tbb::parallel_for(size_t{0}, after.blocks.size(), [&](size_t index) {
    const Block &old = *before.blocks[index];
    Block block{old.rows, old.stringBytes};
    for (size_t i = 0; i < sources.size(); ++i)
      block.columns.push_back(
          sources[i]
              ? old.columns[*sources[i]]
              : nullSegment(after.schema[i].type, old.rows, *after.memory));
    after.blocks[index] = std::make_shared<Block>(std::move(block));
  });
  return assemble(std::move(after));
}

} // namespace plait::storage
