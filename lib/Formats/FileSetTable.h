#pragma once

#include "CachedFiles.h"
#include "PathColumns.h"

#include <mutex>
#include <set>

namespace plait::formats {

/// A format's columns followed by those of the paths. It reads only the files
/// whose paths pass a scan's filters, and keeps track of what its scans have
/// seen, which need not be read again to confirm a guess.
class FileSetTable final : public Table {
public:
  /// `cached` may be null.
  FileSetTable(std::shared_ptr<const FileTable> format, PathColumns paths,
               std::shared_ptr<CachedFiles> cached);

  const Schema &schema() const noexcept override { return fields; }
  double estimateRows() const noexcept override {
    return format->estimateRows();
  }
  std::optional<uint64_t> exactRows() const noexcept override {
    return format->exactRows();
  }
  ColumnStatistics statistics(size_t column) const noexcept override;
  std::optional<double> estimateSelectivity(
      std::span<const ScanFilter> filters) const noexcept override;
  bool ownsStrings() const noexcept override { return false; }
  std::unique_ptr<Scan> scan(ScanRequest request,
                             MemoryAccount &memory) const override;

  void expectScan() { ++expectedScans; }
  void relyOn(size_t column) { reliedOn.insert(column); }
  Extent everything() const;
  /// What the scans so far have set out to read and have not, or `everything`
  /// if one is yet to begin.
  Extent unread() const;

  const std::shared_ptr<const FileTable> format;

private:
  class Source;

  struct Pass {
    Extent extent;
    std::atomic<bool> sawEnd = false;
    /// Those that have been asked for, and not read to their end.
    std::atomic<uint64_t> openMorsels = 0;
  };

  /// The copies of `columns`, after making those that are due. Leaves in
  /// `columns` those that have none.
  storage::ColumnCopies takeCopies(std::set<size_t> &columns) const;

  PathColumns paths;
  std::shared_ptr<CachedFiles> cached;
  size_t ownColumns;
  Schema fields;
  size_t expectedScans = 0;
  std::set<size_t> reliedOn;
  mutable std::mutex mutex;
  mutable std::vector<std::shared_ptr<Pass>> passes;
};

} // namespace plait::formats
