#pragma once

#include "ParquetFile.h"
#include "plait/Storage/SliceScan.h"

namespace plait::formats {

/// The rows of a row group that its Bloom filters and page indexes rule out.
class SkippedRows {
public:
  void clear() {
    ranges.clear();
    next = 0;
  }

  /// Whether the column has anything for `add` to read.
  static bool canTell(const RowGroup &group, const ParquetColumn &column,
                      const ScanFilter &filter);
  /// `type` is the table's for the column. Throws where the file is damaged.
  void add(parquet::ParquetFileReader &reader, const RowGroup &group,
           const ParquetColumn &column, LogicalType type,
           const ScanFilter &filter, const storage::BoundsTest &mayPass);

  /// The first row from `row` on that is not ruled out. Rows must not fall from
  /// call to call.
  uint64_t firstKept(uint64_t row);

private:
  /// Each from its first row up to its second, sorted. They may overlap.
  std::vector<std::pair<uint64_t, uint64_t>> ranges;
  size_t next = 0;
};

} // namespace plait::formats
