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

double testSample(Scan &scan, double tableRows) {
  const auto reader = scan.openReader();
  double hits = 0;
  double tested = 0;
  while (reader->nextMorsel()) {
    while (const Batch *batch = reader->nextBatch()) {
      hits += static_cast<double>(batch->size);
      tested += kBatchSize;
      if (tableRows > kSampleRows && hits >= kEnoughHits)
        return hits / tested;
    }
  }
  return hits / std::clamp<double>(tableRows, 1, kSampleRows);
}

} // namespace

void TableContents::summarize(const Block &block) {
  for (size_t column = 0; column < summaries.size(); ++column)
    summaries[column].add(block.columns[column], *memory);
}

void TableContents::add(std::shared_ptr<const Block> block) {
  summarize(*block);
  rows += block->rows;
  blocks.push_back(std::move(block));
}

BlockTable::BlockTable(TableContents contents)
    : table(std::move(contents)), derived(table.schema.size()) {
  if (table.rows <= kSampleRows)
    return;
  sample = std::make_shared<Block>();
  sample->rows = kSampleRows;
  sample->columns.resize(table.schema.size());
  sampleList = {sample};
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

const BlockList &BlockTable::sampleOf(size_t column) const {
  if (!sample)
    return table.blocks;
  const std::scoped_lock lock(mutex);
  if (derived[column].isSampled)
    return sampleList;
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
  return sampleList;
}

std::optional<double> BlockTable::estimateSelectivity(
    std::span<const ScanFilter> filters) const noexcept {
  return estimateFromSample(*this, filters, *table.memory, [&] {
    for (const ScanFilter &filter : filters)
      sampleOf(filter.column);
    return readBlocks(sample ? sampleList : table.blocks, *table.memory);
  });
}

std::optional<double> estimateFromSample(const Table &table,
                                         std::span<const ScanFilter> filters,
                                         MemoryAccount &memory,
                                         const SourceFactory &sample) noexcept {
  double share = 0;
  try {
    share = testSample(
        *scanSlices(table, {.filters = {filters.begin(), filters.end()}},
                    memory, sample),
        table.estimateRows());
  } catch (const std::exception &) {
    return std::nullopt;
  }
  if (share > 0 || table.estimateRows() <= kSampleRows)
    return share;
  // The rows are too rare for the sample, but a list of keys tells how rare.
  share = 0.5 / kSampleRows;
  for (const ScanFilter &filter : filters)
    if (const auto *set = std::get_if<SetFilter>(&filter.test);
        set && !set->negated)
      share = std::min(
          share,
          static_cast<double>(set->values.size()) /
              std::max(1.0, table.statistics(filter.column).distinctValues));
  return share;
}

} // namespace plait::storage
