#pragma once

#include "ValueConverter.h"

#include <parquet/schema.h>

#include <memory>
#include <span>

namespace arrow {
class MemoryPool;
} // namespace arrow

namespace plait::formats {

/// The values of one page, other than as positions in a dictionary. NULLs are
/// not among them.
class PageValues {
public:
  virtual ~PageValues() = default;

  /// The next 1 to `kBatchSize` values in the column's `ValueFormat`. They last
  /// until the next call. Throws if the page is damaged or ends too soon.
  virtual const void *next(size_t count) = 0;
};

struct PageSource {
  const parquet::ColumnDescriptor *column = nullptr;
  ValueFormat format;
  arrow::MemoryPool *pool = nullptr;
};

/// `bytes` hold at most `count` values, and outlive the result.
std::unique_ptr<PageValues> readPageValues(const PageSource &source,
                                           parquet::Encoding::type encoding,
                                           std::span<const uint8_t> bytes,
                                           int count);

} // namespace plait::formats
