#include "BlockTable.h"

#include "BlockEncoder.h"

namespace plait::storage {
namespace {

constexpr size_t kSampleRows = 2 * kBatchSize;
/// Once so many sampled rows have passed, more would hardly change the share.
constexpr double kEnoughHits = 100;

/// A random row from each of `kSampleRows` equal parts of the table.
size_t sampledRow(size_t part, size_t rows) {
  const size_t first = part * rows / kSampleRows;
  const size_t end = (part + 1) * rows / kSampleRows;
  return first + hashValue(part) % (end - first);
}

} // namespace

BlockTable::BlockTable(TableContents contents)
    : table(std::move(contents)), derived(table.schema.size()) {
  if (table.rows <= kSampleRows)
    return;
  sample = std::make_shared<Block>();
  sample->rows = kSampleRows;
  sample->columns.resize(table.schema.size());
}

ColumnStatistics BlockTable::statistics(size_t column) const noexcept {
  const std::scoped_lock lock(mutex);
  std::optional<ColumnStatistics> &known = derived[column].statistics;
  if (!known)
    known = table.summaries[column].statistics(table.rows);
  return *known;
}

std::unique_ptr<Scan> BlockTable::scan(ScanRequest request,
                                       MemoryAccount &memory) const {
  return scanSlices(*this, std::move(request), memory, [this, &memory] {
    return readBlocks(table.blocks, memory);
  });
}

void BlockTable::sampleColumn(size_t column) const {
  const std::scoped_lock lock(mutex);
  if (derived[column].isSampled)
    return;
  const VectorFormat format{table.schema[column].type.physical()};
  Chunk rows({&format, 1}, *table.memory);
  rows.extend(kSampleRows);
  auto block = table.blocks.begin();
  size_t first = 0;
  for (size_t part = 0; part < kSampleRows; ++part) {
    const size_t row = sampledRow(part, table.rows);
    while (row - first >= (*block)->rows)
      first += (*block++)->rows;
    // Each of the two batches spans the table, so that one may be enough.
    (*block)->columns[column].copyRow(row - first, rows, 0,
                                      part % 2 * kBatchSize + part / 2);
  }
  sample->columns[column] = BlockEncoder(*table.memory).encodeColumn(rows, 0);
  derived[column].isSampled = true;
}

/// A table no larger than a sample is its own.
double BlockTable::testSample(std::span<const ScanFilter> filters) const {
  if (sample)
    for (const ScanFilter &filter : filters)
      sampleColumn(filter.column);
  const BlockList blocks = sample ? BlockList{sample} : table.blocks;
  MemoryAccount &memory = *table.memory;
  const auto scan =
      scanSlices(*this, {.filters = {filters.begin(), filters.end()}}, memory,
                 [&] { return readBlocks(blocks, memory); });
  const auto reader = scan->openReader();
  double hits = 0;
  double tested = 0;
  while (reader->nextMorsel()) {
    while (const Batch *batch = reader->nextBatch()) {
      hits += static_cast<double>(batch->size);
      tested += kBatchSize;
      if (sample && hits >= kEnoughHits)
        return hits / tested;
    }
  }
  return hits /
         static_cast<double>(std::clamp<size_t>(table.rows, 1, kSampleRows));
}

std::optional<double> BlockTable::estimateSelectivity(
    std::span<const ScanFilter> filters) const noexcept {
  double share = 0;
  try {
    share = testSample(filters);
  } catch (const std::exception &) {
    return std::nullopt;
  }
  if (share > 0 || !sample)
    return share;
  // The rows are too rare for the sample, but a list of keys tells how rare.
  share = 0.5 / kSampleRows;
  for (const ScanFilter &filter : filters)
    if (const auto *set = std::get_if<SetFilter>(&filter.test);
        set && !set->negated)
      share = std::min(
          share, static_cast<double>(set->values.size()) /
                     std::max(1.0, statistics(filter.column).distinctValues));
  return share;
}

} // namespace plait::storage
