#pragma once

#include "Block.h"
#include "DistinctSketch.h"

namespace plait::storage {

/// The statistics of one column of a table, kept up as blocks are added.
class ColumnSummary {
public:
  explicit ColumnSummary(LogicalType type) : type(type) {}

  void add(const Segment &segment, MemoryAccount &memory);
  void add(const DistinctSketch &values) { sketch.merge(values); }
  /// Keeps only the estimate of distinct values, which cannot be taken back.
  void forgetBlocks() {
    ColumnSummary empty(type);
    empty.sketch = sketch;
    *this = std::move(empty);
  }

  /// The dictionary lasts as long as this summary.
  ColumnStatistics statistics(size_t rows) const;

private:
  struct SortedStrings {
    std::vector<StringView> entries;
    /// Shared with the earlier dictionaries that this one grew from.
    std::vector<std::shared_ptr<Arena>> bytes;
  };

  void addStrings(const Dictionary &more, MemoryAccount &memory);

  LogicalType type;
  bool hasNulls = false;
  std::optional<IntegerRange> range;
  bool hasFewStrings = true;
  std::shared_ptr<const SortedStrings> strings;
  DistinctSketch sketch;
};

} // namespace plait::storage
