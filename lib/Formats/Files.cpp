#include "plait/Formats/Files.h"

#include "Parquet/ParquetTable.h"
#include "plait/Support/Error.h"
#include "plait/Support/Text.h"

#include <format>

namespace plait::formats {
namespace {

std::string formatOf(const InputFile &file) {
  std::filesystem::path name = foldCase(file.path());
  if (name.extension() == ".gz" || name.extension() == ".zst")
    name = name.stem();
  const std::string extension = name.extension();
  if (extension == ".parquet" || extension == ".parq" || extension == ".pq")
    return "parquet";
  if (extension == ".csv" || extension == ".tsv")
    return "csv";
  if (extension == ".json" || extension == ".jsonl" || extension == ".arrow")
    return extension.substr(1);
  file.fail("its extension names no format; use read_parquet or read_csv");
}

} // namespace

// A Parquet table holds only footers, which Arrow allocates outside `memory`.
// NOLINTBEGIN(performance-unnecessary-value-param)
std::shared_ptr<const Table> openFiles(const FileRequest &request,
                                       std::shared_ptr<MemoryAccount> memory) {
  std::vector<InputFile> files = findFiles(request.patterns);
  if (files.empty())
    throw Error("the list of files is empty");
  const std::string format =
      request.format.empty() ? formatOf(files.front()) : request.format;
  if (format != "parquet")
    files.front().fail(
        std::format("reading the {} format is not implemented", format));
  if (!request.options.empty())
    throw Error(std::format("read_parquet has no option \"{}\"",
                            request.options.front().first));
  return openParquet(std::move(files));
}
// NOLINTEND(performance-unnecessary-value-param)

} // namespace plait::formats
