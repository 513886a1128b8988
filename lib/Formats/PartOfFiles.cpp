#include "PartOfFiles.h"

#include "plait/Support/Hash.h"

#include <format>

namespace plait::formats {
namespace {

class PartOfFiles final : public FileTable {
public:
  PartOfFiles(std::shared_ptr<const FileTable> whole, Part part, size_t files)
      : whole(std::move(whole)), part(part), files(files) {}

  const Schema &schema() const noexcept override { return whole->schema(); }
  double estimateRows() const noexcept override {
    return whole->estimateRows() *
           static_cast<double>(part.end(files) - part.begin(files)) /
           static_cast<double>(files);
  }
  ColumnStatistics statistics(size_t column) const noexcept override {
    return whole->statistics(column);
  }

  SourceFactory read(Extent extent, MemoryAccount &memory) const override {
    std::erase_if(extent.files, [&](size_t file) {
      return file < part.begin(files) || file >= part.end(files);
    });
    return whole->read(std::move(extent), memory);
  }

  bool isGuessed(size_t column) const override {
    return whole->isGuessed(column);
  }
  bool mayLackColumns() const override { return whole->mayLackColumns(); }
  std::shared_ptr<const FileTable>
  survey(const Extent &extent, MemoryAccount &memory,
         const Checkpoint &checkpoint) const override {
    auto revised = whole->survey(extent, memory, checkpoint);
    return revised ? partOfFiles(std::move(revised), part, files) : nullptr;
  }

private:
  std::shared_ptr<const FileTable> whole;
  Part part;
  size_t files;
};

} // namespace

int64_t stampOf(const InputFile &file) {
  const auto changed = file.reading(
      [&] { return std::filesystem::last_write_time(file.path()); });
  file.checkUnchanged();
  const std::chrono::microseconds time =
      std::chrono::floor<std::chrono::microseconds>(
          std::chrono::file_clock::to_sys(changed).time_since_epoch());
  return static_cast<int64_t>(
      hashBytes(std::format("{} {}", file.byteSize(), time.count())));
}

std::vector<InputFile> findAgain(const SettledFiles &settled) {
  std::vector<InputFile> files;
  for (const std::string &path : settled.request.patterns) {
    const InputFile &file = files.emplace_back(
        (std::filesystem::path(settled.directory) / path).string());
    if (stampOf(file) != settled.stamps.at(files.size() - 1))
      file.fail("it has changed, or is not the file that the client sees");
  }
  return files;
}

std::shared_ptr<const FileTable>
partOfFiles(std::shared_ptr<const FileTable> whole, Part part, size_t files) {
  if (part.count == 1)
    return whole;
  return std::make_shared<PartOfFiles>(std::move(whole), part, files);
}

} // namespace plait::formats
