#include "plait/Storage/Series.h"

#include "plait/Storage/SliceScan.h"

namespace plait::storage {
namespace {

constexpr uint64_t kMorselRows = uint64_t{64} << 10;

struct Progression {
  int64_t start = 0;
  int64_t step = 0;

  /// The product may wrap where the sum does not.
  int64_t at(uint64_t row) const {
    return static_cast<int64_t>(start + row * step);
  }
  IntegerRange over(uint64_t first, uint64_t end) const {
    return {std::min(at(first), at(end - 1)), std::max(at(first), at(end - 1))};
  }
};

using Progressions = std::array<Progression, 2>;

class SeriesSource final : public SliceSource {
public:
  SeriesSource(const Progressions &columns, uint64_t rows,
               MemoryAccount &memory)
      : columns(columns), rows(rows),
        values{allocateValues(memory, PhysicalType::Int64),
               allocateValues(memory, PhysicalType::Int64)} {}

  bool openMorsel(uint64_t position) override {
    first = end = std::min(position * kMorselRows, rows);
    morselEnd = std::min(first + kMorselRows, rows);
    return first < rows;
  }

  Bounds bounds(size_t column) override {
    const IntegerRange range = columns[column].over(first, morselEnd);
    return {.mayHaveNulls = false,
            .extremes = {{Datum::of(range.min), Datum::of(range.max)}}};
  }

  size_t nextRows() override {
    first = end;
    end = std::min<uint64_t>(first + kBatchSize, morselEnd);
    return end - first;
  }

  Slice read(size_t column, const Selection &) override {
    auto *out = values[column].data<int64_t>();
    const Progression batch{columns[column].at(first), columns[column].step};
    for (size_t row = 0; row < kBatchSize; ++row)
      out[row] = batch.at(row);
    return {.type = PhysicalType::Int64, .values = out};
  }

private:
  Progressions columns;
  uint64_t rows;
  std::array<Buffer, 2> values;
  uint64_t first = 0;
  uint64_t end = 0;
  uint64_t morselEnd = 0;
};

class SeriesTable final : public Table {
public:
  SeriesTable(Progression values, uint64_t rows)
      : columns{values, {1, 1}}, rows(rows) {}

  const Schema &schema() const noexcept override { return fields; }
  double estimateRows() const noexcept override {
    return static_cast<double>(rows);
  }
  std::optional<uint64_t> exactRows() const noexcept override { return rows; }
  ColumnStatistics statistics(size_t column) const noexcept override {
    return {.nullable = false,
            .range = columns[column].over(0, std::max<uint64_t>(rows, 1)),
            .distinctValues = estimateRows()};
  }
  std::optional<double>
  estimateSelectivity(std::span<const ScanFilter>) const noexcept override {
    return std::nullopt;
  }
  bool ownsStrings() const noexcept override { return true; }
  std::unique_ptr<Scan> scan(ScanRequest request,
                             MemoryAccount &memory) const override {
    return scanSlices(*this, std::move(request), memory, [this, &memory] {
      return std::make_unique<SeriesSource>(columns, rows, memory);
    });
  }

private:
  Schema fields = {{"value", TypeId::BigInt}, {"ordinality", TypeId::BigInt}};
  Progressions columns;
  uint64_t rows;
};

} // namespace

std::shared_ptr<const Table> createSeries(int64_t start, int64_t step,
                                          int64_t count) {
  return std::make_shared<SeriesTable>(Progression{start, step}, count);
}

} // namespace plait::storage
