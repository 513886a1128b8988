#pragma once

#include "plait/Storage/Selection.h"

#include <parquet/column_page.h>
#include <parquet/column_reader.h>

namespace plait::formats {

/// Tells which rows of a flat column are NULL.
class DefinitionLevels {
public:
  explicit DefinitionLevels(bool isOptional) : isOptional(isOptional) {}

  /// Gives the bytes of the page that follow its levels.
  std::span<const uint8_t> startPage(const parquet::DataPage &page);

  /// Reads the page's next `count` levels as those of a batch's rows from
  /// `first` on, and counts the rows that are not NULL.
  size_t read(size_t first, size_t count);

  /// The mask of the rows that are not NULL, for a batch in which some are.
  const uint64_t *finishBatch(size_t rows);

private:
  bool isOptional;
  bool pageHasNulls = false;
  parquet::LevelDecoder decoder;
  /// Filled only once the batch has met a page with NULLs.
  bool batchHasLevels = false;
  std::array<int16_t, kBatchSize> levels;
  storage::RowMask valid;
};

} // namespace plait::formats
