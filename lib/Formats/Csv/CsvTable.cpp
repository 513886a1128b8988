#include "CsvTable.h"

#include "CsvFiles.h"
#include "Text/CellConverter.h"

namespace plait::formats {
namespace {

class CsvTable final : public FileTable {
public:
  CsvTable(std::shared_ptr<const CsvFiles> opened, std::vector<Evidence> seen);

  const Schema &schema() const noexcept override { return fields; }
  double estimateRows() const noexcept override { return files->estimatedRows; }
  SourceFactory read(Extent extent, MemoryAccount &memory) const override;

  bool isGuessed(size_t column) const override {
    return !files->isWhollySampled && !readings[column].acceptsAll() &&
           !files->columns[column].declared;
  }
  bool mayLackColumns() const override {
    return fields.size() < readings.size() && !files->isWhollySampled;
  }
  std::shared_ptr<const FileTable>
  survey(const Extent &extent, MemoryAccount &memory,
         const Checkpoint &checkpoint) const override;

private:
  class Source;

  /// The columns of `extent` that must be tested, and any that is left out of
  /// the schema for being empty so far.
  std::vector<size_t> guessedIn(const Extent &extent) const;

  std::shared_ptr<const CsvFiles> files;
  std::vector<Evidence> evidence;
  std::vector<Reading> readings;
  Schema fields;
};

class CsvTable::Source final : public FileSource {
public:
  Source(const CsvTable &table, std::shared_ptr<BlockFeed> feed,
         std::vector<size_t> guessed, MemoryAccount &memory)
      : table(table), files(*table.files), feed(std::move(feed)),
        guessed(std::move(guessed)), memory(memory), block(memory),
        rows(files, memory), columns(table.readings.size()) {}

  bool openMorsel(uint64_t position) override {
    if (!feed->take(position, block))
      return false;
    rows.open(files.files[block.file], block.text, block.offset);
    return true;
  }

  size_t file() const override { return block.file; }

  size_t nextRows() override {
    ++batch;
    const size_t count = rows.next();
    for (const size_t column : guessed)
      convert(column);
    return count;
  }

  storage::Slice read(size_t column, const storage::Selection &) override {
    return convert(column);
  }

private:
  struct Column {
    std::unique_ptr<CellConverter> converter;
    storage::Slice slice;
    uint64_t batch = 0;
  };

  storage::Slice convert(size_t index) try {
    const std::optional<size_t> field = files.files[block.file].fields[index];
    if (!field)
      return storage::Slice::allNull();
    Column &column = columns[index];
    if (!column.converter)
      column.converter = std::make_unique<CellConverter>(
          table.readings[index], files.conventions, memory);
    if (std::exchange(column.batch, batch) != batch)
      column.slice = column.converter->convert(rows.cells(*field));
    return column.slice;
  } catch (const CellConverter::Misfit &misfit) {
    rows.failAt(misfit.row, misfit.cause, files.columns[index].name);
  }

  const CsvTable &table;
  const CsvFiles &files;
  std::shared_ptr<BlockFeed> feed;
  std::vector<size_t> guessed;
  MemoryAccount &memory;
  TextBlock block;
  CsvRows rows;
  std::vector<Column> columns;
  uint64_t batch = 0;
};

CsvTable::CsvTable(std::shared_ptr<const CsvFiles> opened,
                   std::vector<Evidence> seen)
    : files(std::move(opened)), evidence(std::move(seen)) {
  for (size_t i = 0; i < evidence.size(); ++i) {
    const CsvFiles::Column &column = files->columns[i];
    readings.push_back(column.declared
                           ? Reading{.type = *column.declared,
                                     .basis = Reading::Basis::Declared,
                                     .point = files->conventions.likelyPoint}
                           : evidence[i].conclude(files->conventions));
    fields.push_back({column.name, readings.back().type});
  }
  if (files->endsUnnamed && !evidence.back().hasValues())
    fields.pop_back();
}

std::vector<size_t> CsvTable::guessedIn(const Extent &extent) const {
  std::vector<size_t> guessed;
  for (const size_t column : extent.columns)
    if (isGuessed(column))
      guessed.push_back(column);
  if (mayLackColumns())
    guessed.push_back(fields.size());
  return guessed;
}

FileTable::SourceFactory CsvTable::read(Extent extent,
                                        MemoryAccount &memory) const {
  return [this, &memory, guessed = guessedIn(extent),
          feed = std::make_shared<BlockFeed>(*files, extent.files, memory)] {
    return std::make_unique<Source>(*this, feed, guessed, memory);
  };
}

std::shared_ptr<const FileTable>
CsvTable::survey(const Extent &extent, MemoryAccount &memory,
                 const Checkpoint &checkpoint) const {
  const std::vector<size_t> guessed = guessedIn(extent);
  std::vector<Evidence> all = evidence;
  std::mutex mutex;
  BlockFeed feed(*files, extent.files, memory);
  feed.drain(memory, checkpoint, [&](const BlockFeed::NextBlock &nextBlock) {
    std::vector<Evidence> seen = evidence;
    const auto rows = std::make_unique<CsvRows>(*files, memory);
    while (const TextBlock *block = nextBlock()) {
      const CsvFile &file = files->files[block->file];
      rows->open(file, block->text, block->offset);
      while (rows->next() > 0)
        for (const size_t column : guessed)
          if (file.fields[column])
            seen[column].add(rows->cells(*file.fields[column]),
                             files->conventions);
    }
    const std::scoped_lock lock(mutex);
    for (const size_t column : guessed)
      all[column].merge(seen[column]);
  });
  auto table = std::make_shared<CsvTable>(files, std::move(all));
  return table->readings == readings ? nullptr : table;
}

} // namespace

std::shared_ptr<const FileTable> openCsv(const std::vector<InputFile> &inputs,
                                         const FileRequest &request,
                                         Options &options,
                                         MemoryAccount &memory) {
  const auto files =
      std::make_shared<CsvFiles>(inputs, request, options, memory);
  std::vector<Evidence> evidence;
  for (const CsvFiles::Column &column : files->columns)
    evidence.push_back(column.evidence);
  return std::make_shared<CsvTable>(files, std::move(evidence));
}

} // namespace plait::formats
