#pragma once

#include "plait/Catalog/FileRequest.h"
#include "plait/Catalog/Table.h"

#include <functional>
#include <memory>

namespace plait::formats {

/// Throws `Error` to stop a long pass.
using Checkpoint = std::function<void()>;

class FileCache;

/// The files of one request, for the length of one statement.
///
/// The types of a text format are at first a guess from the start of each file.
/// A scan throws `Error` at a value that refutes it. So the statement must call
/// `confirmTypes` before it shows rows, an error or any other effect, and start
/// again if that gives false. Types only widen, so this comes to an end.
///
/// Methods run on the threads of the caller's TBB arena, and throw `Error`,
/// naming the file and the cause.
class FileSet {
public:
  /// Reads what it takes to guess the columns, unless `cache`, which may be
  /// null, knows them. The tables keep `checkpoint`.
  static std::unique_ptr<FileSet> open(const FileRequest &request,
                                       std::shared_ptr<MemoryAccount> memory,
                                       std::shared_ptr<FileCache> cache,
                                       Checkpoint checkpoint);
  virtual ~FileSet() = default;

  /// It may outlive the set.
  virtual std::shared_ptr<const Table> table() const = 0;

  /// Whether `confirmTypes` could give false.
  virtual bool isGuessed() const = 0;
  /// Says that the statement names the table once more. Call this before any
  /// scan, as the next.
  virtual void noteScan() = 0;
  /// Says that it depends on a column's type, even if no scan reads the column.
  virtual void relyOn(size_t column) = 0;
  /// Whether the types hold for all that the scans of `table()` set out to
  /// read, or for everything if one has not begun. It reads only what no scan
  /// has read to the end. After false, `table()` is a new one.
  virtual bool confirmTypes() = 0;
};

/// A table whose types need no confirming.
std::shared_ptr<const Table> openFiles(const FileRequest &request,
                                       std::shared_ptr<MemoryAccount> memory);

} // namespace plait::formats
