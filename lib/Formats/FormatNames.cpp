#include "FormatNames.h"

#include "plait/Support/Text.h"

#include <filesystem>
#include <map>

namespace plait::formats {

static std::string innerExtension(std::string_view path) {
  const std::filesystem::path name = foldCase(path);
  return (compressionOfPath(path).empty() ? name : name.stem()).extension();
}

std::string_view compressionOfPath(std::string_view path) {
  const std::string name = foldCase(path);
  if (name.ends_with(".gz"))
    return "gzip";
  return name.ends_with(".zst") ? "zstd" : "";
}

std::string_view formatOfPath(std::string_view path) {
  static const std::map<std::string, std::string_view> kFormats = {
      {".parquet", "parquet"}, {".parq", "parquet"}, {".pq", "parquet"},
      {".csv", "csv"},         {".tsv", "csv"},      {".tab", "csv"},
      {".json", "json"},       {".jsonl", "json"},   {".ndjson", "json"},
      {".arrow", "arrow"},     {".arrows", "arrow"}, {".feather", "arrow"},
      {".ipc", "arrow"}};
  const auto found = kFormats.find(innerExtension(path));
  return found == kFormats.end() ? "" : found->second;
}

std::string formatOfCopy(std::string_view path, Options &options) {
  const std::string_view usual = formatOfPath(path);
  const std::string format =
      options
          .choice({"format"},
                  {"parquet", "csv", "json", "jsonl", "ndjson", "arrow"})
          .value_or(std::string(usual.empty() ? "csv" : usual));
  return format.find("json") != std::string::npos ? "json" : format;
}

bool isTabSeparated(std::string_view path) {
  const std::string extension = innerExtension(path);
  return extension == ".tsv" || extension == ".tab";
}

} // namespace plait::formats
