#pragma once

#include "plait/Formats/Files.h"
#include "plait/Storage/SliceScan.h"

namespace plait::formats {

/// The part of a table that one pass reads. Both lists are sorted.
struct Extent {
  std::vector<size_t> files;
  std::vector<size_t> columns;
};

class FileSource : public storage::SliceSource {
public:
  /// The position, among all the table's files, of the current morsel's.
  virtual size_t file() const = 0;
};

/// What a format makes of some files. `FileSet` adds what all formats share.
/// The methods that `Table` has too mean the same here.
class FileTable {
public:
  using SourceFactory = std::function<std::unique_ptr<FileSource>()>;

  virtual ~FileTable() = default;

  virtual const Schema &schema() const noexcept = 0;
  virtual double estimateRows() const noexcept = 0;
  virtual std::optional<uint64_t> exactRows() const noexcept { return {}; }
  virtual ColumnStatistics statistics(size_t column) const noexcept {
    return {};
  }
  virtual std::optional<double>
  estimateSelectivity(std::span<const ScanFilter> filters) const noexcept {
    return {};
  }

  /// Starts a pass. It throws `Error` at any value in `extent` that refutes a
  /// guessed type, even in a row that nobody asks for.
  virtual SourceFactory read(Extent extent, MemoryAccount &memory) const = 0;

  /// Whether values that have not been seen could change a column's type.
  virtual bool isGuessed(size_t column) const { return false; }
  /// Whether they could bring further columns. Every pass looks out for those.
  virtual bool mayLackColumns() const { return false; }

  /// Looks at every value in `extent`. Gives the table with the types that they
  /// call for, or null if those are this one's.
  virtual std::shared_ptr<const FileTable>
  survey(const Extent &extent, MemoryAccount &memory,
         const Checkpoint &checkpoint) const {
    return nullptr;
  }
};

} // namespace plait::formats
