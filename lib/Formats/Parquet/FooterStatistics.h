#pragma once

#include "ParquetFile.h"
#include "plait/Storage/Slice.h"

namespace plait::formats {

/// What can be trusted of a footer's word on one column of one row group.
struct ChunkStatistics {
  uint64_t rows = 0;
  std::optional<uint64_t> nulls;
  /// Both NULL if unknown. They leave NaN out, and may be wider than the truth.
  Value min, max;
  /// An estimate; 0 if there is none.
  double distinctValues = 0;

  /// Points into this object.
  storage::Bounds bounds() const;
};

/// The same for each page, in order. Empty without a sound page index.
std::vector<ChunkStatistics> readPageIndex(parquet::ParquetFileReader &reader,
                                           const RowGroup &group,
                                           const ParquetColumn &column,
                                           LogicalType type);

/// The same for one column of all row groups.
struct FooterStatistics {
  /// What cannot be read is left unknown.
  FooterStatistics(std::span<const RowGroup> groups, size_t column,
                   LogicalType type);

  ColumnStatistics whole;
  std::vector<ChunkStatistics> chunks;
};

/// Scales each row group's entry in `rows` by the share of it that passes the
/// filters on `column`, taking values to be spread evenly between the bounds.
/// Gives false if the statistics cannot tell.
bool scaleByFilters(const FooterStatistics &statistics, size_t column,
                    std::span<const ScanFilter> filters,
                    std::span<double> rows);

} // namespace plait::formats
