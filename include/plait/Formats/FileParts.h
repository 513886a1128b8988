#pragma once

#include "plait/Formats/Files.h"

/// Lets other processes each read a part of what a `FileSet` has found.
namespace plait::formats {

/// One of several runs of consecutive pieces.
struct Part {
  size_t index = 0;
  size_t count = 1;

  size_t begin(size_t pieces) const { return pieces * index / count; }
  size_t end(size_t pieces) const { return pieces * (index + 1) / count; }
};

/// Files whose types have been confirmed.
struct SettledFiles {
  /// Its patterns are the paths of the files, which may start from `directory`.
  FileRequest request;
  std::string directory;
  /// For each file, a digest of its size and its time of change.
  std::vector<int64_t> stamps;
  /// Whether the start of the files misleads about their types.
  bool wasRevised = false;
  /// The row groups of Parquet; the files of any other format.
  size_t pieces = 0;
};

/// The set's types must have been confirmed.
SettledFiles describeFiles(const FileSet &files);

/// A table of the same columns with a part of the rows. Only that part is
/// cached. Throws `Error`, also if a file is no longer the same.
std::shared_ptr<const Table> openPart(const SettledFiles &files, Part part,
                                      std::shared_ptr<MemoryAccount> memory,
                                      std::shared_ptr<FileCache> cache,
                                      Checkpoint checkpoint);

} // namespace plait::formats
