#pragma once

#include "plait/Storage/SliceScan.h"

namespace plait::storage {

/// One column of some table, copied into blocks that keep its morsels, so that
/// a scan can take some columns from copies and the rest from the table.
class ColumnCopy {
public:
  virtual ~ColumnCopy() = default;

  virtual uint64_t rows() const = 0;
  virtual size_t byteSize() const = 0;
  virtual ColumnStatistics statistics() const = 0;
};

/// By the table's columns. Null where there is none, or none is needed.
using ColumnCopies = std::vector<std::shared_ptr<const ColumnCopy>>;

/// Copies `columns`, in that order, on the threads of the caller's TBB arena.
/// Only a morsel's last batch may be short. Throws `Error`, as `checkpoint`
/// may.
ColumnCopies copyColumns(const Table &table, std::span<const size_t> columns,
                         const std::shared_ptr<MemoryAccount> &memory,
                         const std::function<void()> &checkpoint);

/// Reads the columns that have `copies` from those, and the others from `rest`,
/// which is null if there are none. The copies outlive the source.
std::unique_ptr<SliceSource> readCopies(const ColumnCopies &copies,
                                        std::unique_ptr<SliceSource> rest,
                                        MemoryAccount &memory);

/// Implements `Table::estimateSelectivity` for filters that all have copies.
std::optional<double> estimateFromCopies(const Table &table,
                                         const ColumnCopies &copies,
                                         std::span<const ScanFilter> filters,
                                         MemoryAccount &memory) noexcept;

} // namespace plait::storage
