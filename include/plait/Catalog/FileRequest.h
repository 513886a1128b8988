#pragma once

#include "plait/Support/Value.h"

#include <string>
#include <utility>
#include <vector>

namespace plait {

/// The files that a FROM clause names.
struct FileRequest {
  /// `parquet` or `csv`, as in `read_csv`; empty to go by the extension.
  std::string format;
  /// Paths or globs.
  std::vector<std::string> patterns;
  /// Named arguments, their names in lower case.
  std::vector<std::pair<std::string, Value>> options;
};

} // namespace plait
