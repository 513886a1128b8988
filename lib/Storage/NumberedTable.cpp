#include "BlockTable.h"
#include "plait/Storage/TableEdits.h"

#include <numeric>

namespace plait::storage {
namespace {

class NumberingSource final : public SliceSource {
public:
  NumberingSource(const TableContents &table, MemoryAccount &memory)
      : table(table), blocks(readBlocks(table.blocks, memory)),
        offsets(allocateValues(memory, PhysicalType::Int16)) {
    std::iota(offsets.data<int16_t>(), offsets.data<int16_t>() + kBatchSize, 0);
  }

  bool openMorsel(uint64_t position) override {
    if (!blocks->openMorsel(position))
      return false;
    for (; block < position; ++block)
      blockStart += table.blocks[block]->rows;
    first = end = blockStart;
    return true;
  }

  Bounds bounds(size_t column) override {
    if (column < table.schema.size())
      return blocks->bounds(column);
    const size_t last = blockStart + table.blocks[block]->rows - 1;
    return {.mayHaveNulls = false,
            .extremes = {{Datum::of(blockStart), Datum::of(last)}}};
  }

  size_t nextRows() override {
    first = end;
    end += blocks->nextRows();
    return end - first;
  }

  Slice read(size_t column, const Selection &selection) override {
    if (column < table.schema.size())
      return blocks->read(column, selection);
    return {
        .type = PhysicalType::Int16, .values = offsets.data(), .base = first};
  }

private:
  const TableContents &table;
  std::unique_ptr<SliceSource> blocks;
  Buffer offsets;
  size_t block = 0;
  size_t blockStart = 0;
  size_t first = 0;
  size_t end = 0;
};

class NumberedTable final : public Table {
public:
  NumberedTable(std::shared_ptr<const BlockTable> numbered, std::string name)
      : table(std::move(numbered)), fields(table->schema()),
        numbers(fields.size()) {
    fields.push_back({.name = std::move(name), .type = TypeId::BigInt});
  }

  const Schema &schema() const noexcept override { return fields; }
  double estimateRows() const noexcept override {
    return table->estimateRows();
  }
  std::optional<uint64_t> exactRows() const noexcept override {
    return table->exactRows();
  }
  ColumnStatistics statistics(size_t column) const noexcept override {
    if (column != numbers)
      return table->statistics(column);
    return {.nullable = false,
            .range = IntegerRange{0, table->contents().rows},
            .distinctValues = estimateRows()};
  }
  std::optional<double> estimateSelectivity(
      std::span<const ScanFilter> filters) const noexcept override {
    if (std::ranges::count(filters, numbers, &ScanFilter::column) > 0)
      return std::nullopt;
    return table->estimateSelectivity(filters);
  }
  bool ownsStrings() const noexcept override { return true; }
  std::unique_ptr<Scan> scan(ScanRequest request,
                             MemoryAccount &memory) const override {
    return scanSlices(*this, std::move(request), memory, [this, &memory] {
      return std::make_unique<NumberingSource>(table->contents(), memory);
    });
  }

private:
  std::shared_ptr<const BlockTable> table;
  Schema fields;
  /// The position of the added column.
  size_t numbers;
};

} // namespace

std::shared_ptr<const Table> numberRows(std::shared_ptr<const Table> table,
                                        std::string name) {
  return std::make_shared<NumberedTable>(
      std::dynamic_pointer_cast<const BlockTable>(std::move(table)),
      std::move(name));
}

} // namespace plait::storage
