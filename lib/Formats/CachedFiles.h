#pragma once

#include "FileTable.h"
#include "InputFile.h"
#include "plait/Formats/FileCache.h"
#include "plait/Storage/ColumnCopy.h"

namespace plait::formats {

/// An entry of a `FileCache`.
struct KnownFiles {
  struct Column {
    std::shared_ptr<const storage::ColumnCopy> copy;
    /// Those read from the files since it last had a copy.
    uint64_t rowsRead = 0;
    uint64_t lastUse = 0;
    /// Whether copying has failed, which is not tried twice.
    bool isRefused = false;

    bool isIdle() const { return copy.use_count() == 1; }
  };

  std::string identity;
  std::vector<InputFile> files;
  /// Null until a statement has opened the files.
  std::shared_ptr<const FileTable> format;
  /// Whether `format` has taken the place of a guess.
  bool isRevised = false;
  std::vector<Column> columns;
};

/// One statement's use of the cache for one request. Thread-safe.
///
/// A column is copied once earlier statements have read half of its rows. So a
/// file that is read once costs nothing, and copying never costs much more than
/// has been spent already.
class CachedFiles {
public:
  /// Null where there is no cache, or the files cannot be kept.
  static std::shared_ptr<CachedFiles> open(std::shared_ptr<FileCache> cache,
                                           const std::string &identity,
                                           const std::vector<InputFile> &files,
                                           Checkpoint checkpoint);

  /// Null unless a statement has kept one.
  const std::shared_ptr<const FileTable> &format() const { return known; }
  bool isRevised() const { return revised; }
  /// The same for a new format, which later statements start from.
  std::shared_ptr<CachedFiles>
  keep(std::shared_ptr<const FileTable> format) const;

  /// Null if there is none. A copy then stays for as long as this object.
  std::shared_ptr<const storage::ColumnCopy> copyOf(size_t column);
  /// Copies those of `columns` that deserve it, out of a table that reads the
  /// files. Throws `Error` only if the statement is cancelled.
  void copyHot(std::span<const size_t> columns, const Table &table);
  void noteRead(std::span<const size_t> columns, uint64_t rows);

  MemoryAccount &memory() const { return *cache->memory; }

private:
  /// The caller holds the cache's mutex.
  void look();
  bool isCurrent() const { return entry->format == known; }

  std::shared_ptr<FileCache> cache;
  std::shared_ptr<KnownFiles> entry;
  Checkpoint checkpoint;
  std::shared_ptr<const FileTable> known;
  bool revised = false;
  std::vector<bool> hot;
  storage::ColumnCopies held;
};

} // namespace plait::formats
