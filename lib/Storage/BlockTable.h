#pragma once

#include "ColumnSummary.h"

#include <mutex>

namespace plait::storage {

/// All that a table in memory consists of.
struct TableContents {
  /// Appends a block, whose values the summaries' sketches have already.
  void add(std::shared_ptr<const Block> block);
  void summarize(const Block &block);

  /// First, since the blocks are charged to it.
  std::shared_ptr<MemoryAccount> memory;
  Schema schema;
  BlockList blocks;
  size_t rows = 0;
  std::vector<ColumnSummary> summaries;
};

class BlockTable final : public Table {
public:
  explicit BlockTable(TableContents contents);

  const TableContents &contents() const { return table; }

  const Schema &schema() const noexcept override { return table.schema; }
  double estimateRows() const noexcept override {
    return static_cast<double>(table.rows);
  }
  std::optional<uint64_t> exactRows() const noexcept override {
    return table.rows;
  }
  ColumnStatistics statistics(size_t column) const noexcept override;
  std::optional<double> estimateSelectivity(
      std::span<const ScanFilter> filters) const noexcept override;
  bool ownsStrings() const noexcept override { return true; }
  std::unique_ptr<Scan> scan(ScanRequest request,
                             MemoryAccount &memory) const override;

  /// Random rows, the same in every table of this length, in which at least
  /// `column` is filled in. A table no larger than a sample is its own.
  const BlockList &sampleOf(size_t column) const;

private:
  /// What is worked out when a query first asks, so that an INSERT need not.
  struct Derived {
    std::optional<ColumnStatistics> statistics;
    bool isSampled = false;
  };

  TableContents table;
  mutable std::mutex mutex;
  mutable std::vector<Derived> derived;
  /// The same random rows of each column that has been sampled.
  std::shared_ptr<Block> sample;
  BlockList sampleList;
};

/// Implements `Table::estimateSelectivity`, given a way to read samples of the
/// filters' columns.
std::optional<double> estimateFromSample(const Table &table,
                                         std::span<const ScanFilter> filters,
                                         MemoryAccount &memory,
                                         const SourceFactory &sample) noexcept;

} // namespace plait::storage
