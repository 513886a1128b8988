#pragma once

#include "plait/Catalog/Table.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace plait::formats {

/// The files that a FROM clause names.
struct FileRequest {
  /// `parquet` or `csv`, as in `read_csv`; empty to go by the extension.
  std::string format;
  /// Paths or globs.
  std::vector<std::string> patterns;
  /// Named arguments, their names in lower case.
  std::vector<std::pair<std::string, Value>> options;
};

/// Reads what it takes to know the columns, on the threads of the caller's TBB
/// arena. Throws `Error`, naming the file and the cause.
std::shared_ptr<const Table> openFiles(const FileRequest &request,
                                       std::shared_ptr<MemoryAccount> memory);

} // namespace plait::formats
