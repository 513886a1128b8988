#pragma once

#include "Options.h"

namespace plait::formats {

/// `gzip` or `zstd` for a path that ends in `.gz` or `.zst`; else empty.
std::string_view compressionOfPath(std::string_view path);

/// `parquet`, `csv`, `json` or `arrow`, by the extension before any of those;
/// empty if it names none.
std::string_view formatOfPath(std::string_view path);

/// By the option `format`, or the extension; failing both, `csv`.
std::string formatOfCopy(std::string_view path, Options &options);

/// Whether that extension is one of tab-separated values.
bool isTabSeparated(std::string_view path);

} // namespace plait::formats
