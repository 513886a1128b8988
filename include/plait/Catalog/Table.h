#pragma once

#include "plait/Catalog/Scan.h"
#include "plait/Support/Memory.h"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace plait {

struct Field {
  std::string name;
  LogicalType type;
  /// For a column that Plait cannot read, its type as the source names it. The
  /// other columns stay usable; naming this one is an error.
  std::string unsupportedType;
};

using Schema = std::vector<Field>;

/// What is known of a column. The compiler relies on `nullable`, `range` and
/// `dictionary` for memory safety: a scan that finds them untrue, as in a
/// damaged file, throws instead of delivering the row.
struct ColumnStatistics {
  bool nullable = true;
  /// Holds every value of an integer-backed column.
  std::optional<IntegerRange> range;
  /// Every value of a string column, sorted and distinct, where there are few.
  /// The table owns them.
  std::span<const StringView> dictionary;
  /// An estimate; 0 if there is none.
  double distinctValues = 0;
};

/// Rows to read: a table in memory, files or a data frame. It never changes; a
/// statement that changes a table makes a new one. All methods are thread-safe,
/// and those that planning calls are cheap and never throw.
class Table {
public:
  virtual ~Table() = default;

  virtual const Schema &schema() const noexcept = 0;
  virtual double estimateRows() const noexcept = 0;
  /// The count of rows, where it is certain. Scans hold to it as they do to the
  /// statistics.
  virtual std::optional<uint64_t> exactRows() const noexcept = 0;
  virtual ColumnStatistics statistics(size_t column) const noexcept = 0;

  /// The share of rows that pass all `filters`, if the table can tell cheaply.
  virtual std::optional<double>
  estimateSelectivity(std::span<const ScanFilter> filters) const noexcept = 0;

  /// Whether the strings that scans deliver last as long as the table.
  virtual bool ownsStrings() const noexcept = 0;

  /// The table and `memory` outlive the scan. Throws `Error`.
  virtual std::unique_ptr<Scan> scan(ScanRequest request,
                                     MemoryAccount &memory) const = 0;
};

} // namespace plait
