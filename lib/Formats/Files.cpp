#include "plait/Formats/Files.h"

#include "Arrow/IpcTable.h"
#include "Csv/CsvTable.h"
#include "FileSetTable.h"
#include "FormatNames.h"
#include "Parquet/ParquetTable.h"
#include "plait/Support/Error.h"
#include "Json/JsonTable.h"

#include <format>

namespace plait::formats {
namespace {

std::string formatOf(const std::vector<InputFile> &files) {
  const std::string_view format = formatOfPath(files.front().path());
  for (const InputFile &file : files) {
    const std::string_view own = formatOfPath(file.path());
    if (own.empty())
      file.fail("its extension names no format; use read_parquet, read_csv, "
                "read_json or read_arrow");
    if (own != format)
      file.fail(
          std::format("it is {}, but the files before it are {}", own, format));
  }
  return std::string(format);
}

class OpenFileSet final : public FileSet {
public:
  OpenFileSet(const FileRequest &request, std::shared_ptr<MemoryAccount> memory,
              std::shared_ptr<FileCache> cache, Checkpoint stop)
      : memory(std::move(memory)), checkpoint(std::move(stop)),
        files(findFiles(request.patterns)) {
    if (files.empty())
      throw Error("the list of files is empty");
    Options options(request.options);
    std::string format = request.format;
    if (format.empty())
      format = request.isCopy ? formatOfCopy(files.front().path(), options)
                              : formatOf(files);
    options.owner = (request.isCopy ? "COPY from " : "read_") + format;
    pathOptions.emplace(options);
    if (options.flag({"union_by_name"}) == false)
      throw Error("columns are always matched by name");
    cached =
        CachedFiles::open(std::move(cache), options.owner + request.identity(),
                          files, checkpoint);
    adopt(cached && cached->format() ? cached->format()
                                     : openFormat(format, request, options));
  }

  std::shared_ptr<const Table> table() const override { return current; }

  bool isGuessed() const override { return hasGuesses(current->everything()); }
  void noteScan() override { current->expectScan(); }
  void relyOn(size_t column) override { current->relyOn(column); }

  bool confirmTypes() override {
    const Extent unread = current->unread();
    if (!hasGuesses(unread))
      return true;
    std::shared_ptr<const FileTable> revised =
        current->format->survey(unread, *memory, checkpoint);
    if (unread.files.size() == files.size()) {
      confirmed.insert(unread.columns.begin(), unread.columns.end());
      hasAllColumns = true;
    }
    if (!revised)
      return true;
    // What some of the files call for may not be what another statement finds.
    if (unread.files.size() < files.size())
      cached.reset();
    adopt(std::move(revised));
    return false;
  }

private:
  std::shared_ptr<const FileTable> openFormat(const std::string &format,
                                              const FileRequest &request,
                                              Options &options) const {
    // No bytes are no rows, but only where something else tells the columns.
    const bool isDeclared = !request.columns.empty();
    if (format == "json" ? !isDeclared && files.size() == 1
                         : format != "csv" || !isDeclared)
      for (const InputFile &file : files)
        if (file.byteSize() == 0)
          file.fail("the file is empty");
    if (format == "csv")
      return openCsv(files, request, options, *memory);
    if (format == "json")
      return openJson(files, request, options, *memory);
    options.rejectOthers();
    if (!request.isCopy && (!request.columns.empty() || !request.types.empty()))
      throw Error(std::format("the types of {} cannot be declared", format));
    return format == "arrow" ? openArrow(files) : openParquet(files);
  }

  void adopt(std::shared_ptr<const FileTable> format) {
    PathColumns paths(files, *pathOptions, format->schema(), memory);
    if (cached && cached->format() != format)
      cached = cached->keep(format);
    current = std::make_shared<FileSetTable>(std::move(format),
                                             std::move(paths), cached);
  }

  bool hasGuesses(const Extent &extent) const {
    const FileTable &format = *current->format;
    return !extent.files.empty() &&
           ((format.mayLackColumns() && !hasAllColumns) ||
            std::ranges::any_of(extent.columns, [&](size_t column) {
              return format.isGuessed(column) && !confirmed.contains(column);
            }));
  }

  std::shared_ptr<MemoryAccount> memory;
  Checkpoint checkpoint;
  std::vector<InputFile> files;
  std::shared_ptr<CachedFiles> cached;
  std::optional<PathOptions> pathOptions;
  std::shared_ptr<FileSetTable> current;
  /// What a survey of all the files has settled.
  std::set<size_t> confirmed;
  bool hasAllColumns = false;
};

} // namespace

std::unique_ptr<FileSet> FileSet::open(const FileRequest &request,
                                       std::shared_ptr<MemoryAccount> memory,
                                       std::shared_ptr<FileCache> cache,
                                       Checkpoint checkpoint) {
  return std::make_unique<OpenFileSet>(request, std::move(memory),
                                       std::move(cache), std::move(checkpoint));
}

std::shared_ptr<const Table> openFiles(const FileRequest &request,
                                       std::shared_ptr<MemoryAccount> memory) {
  const std::unique_ptr<FileSet> files =
      FileSet::open(request, std::move(memory), nullptr, [] {});
  while (!files->confirmTypes()) {
  }
  return files->table();
}

} // namespace plait::formats
