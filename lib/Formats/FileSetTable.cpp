#include "FileSetTable.h"

#include <numeric>

namespace plait::formats {

class FileSetTable::Source final : public storage::SliceSource {
public:
  Source(const FileSetTable &table, std::shared_ptr<Pass> pass,
         std::unique_ptr<FileSource> inner, MemoryAccount &memory)
      : table(table), pass(std::move(pass)), inner(std::move(inner)) {
    for (const Field &field : table.paths.schema())
      constants.emplace_back(field.type, memory);
  }

  ~Source() override {
    if (table.cached)
      table.cached->noteRead(pass->extent.columns, rowsRead);
  }

  bool openMorsel(uint64_t position) override {
    ++pass->openMorsels;
    if (inner->openMorsel(position))
      return true;
    pass->sawEnd = true;
    --pass->openMorsels;
    return false;
  }

  bool canGoBack() const override { return inner->canGoBack(); }

  storage::Bounds bounds(size_t column) override {
    return column < table.ownColumns ? inner->bounds(column)
                                     : storage::Bounds();
  }

  void offer(const ScanFilter &filter,
             const storage::BoundsTest &mayPass) override {
    if (filter.column < table.ownColumns)
      inner->offer(filter, mayPass);
  }

  size_t nextRows() override {
    const size_t rows = inner->nextRows();
    if (rows == 0)
      --pass->openMorsels;
    rowsRead += rows;
    return rows;
  }

  storage::Slice read(size_t column,
                      const storage::Selection &selection) override {
    if (column < table.ownColumns)
      return inner->read(column, selection);
    column -= table.ownColumns;
    return constants[column].repeat(table.paths.valueOf(column, inner->file()));
  }

private:
  const FileSetTable &table;
  std::shared_ptr<Pass> pass;
  std::unique_ptr<FileSource> inner;
  std::vector<ConstantColumn> constants;
  uint64_t rowsRead = 0;
};

FileSetTable::FileSetTable(std::shared_ptr<const FileTable> format,
                           PathColumns paths,
                           std::shared_ptr<CachedFiles> cached)
    : format(std::move(format)), paths(std::move(paths)),
      cached(std::move(cached)), ownColumns(this->format->schema().size()),
      fields(this->format->schema()) {
  std::ranges::copy(this->paths.schema(), std::back_inserter(fields));
}

ColumnStatistics FileSetTable::statistics(size_t column) const noexcept {
  if (column >= ownColumns)
    return {};
  // A filter on a path leads past the copies, to files that promise less.
  if (cached && paths.schema().empty())
    if (const auto copy = cached->copyOf(column))
      return copy->statistics();
  return format->statistics(column);
}

std::optional<double> FileSetTable::estimateSelectivity(
    std::span<const ScanFilter> filters) const noexcept {
  storage::ColumnCopies copies(fields.size());
  bool hasCopies = cached && !filters.empty();
  for (const ScanFilter &filter : filters) {
    if (filter.column >= ownColumns)
      return std::nullopt;
    if (hasCopies)
      copies[filter.column] = cached->copyOf(filter.column);
    hasCopies = copies[filter.column] != nullptr;
  }
  return hasCopies ? storage::estimateFromCopies(*this, copies, filters,
                                                 cached->memory())
                   : format->estimateSelectivity(filters);
}

storage::ColumnCopies
FileSetTable::takeCopies(std::set<size_t> &columns) const {
  const std::vector<size_t> wanted(columns.begin(), columns.end());
  cached->copyHot(wanted, FileSetTable(format, paths, nullptr));
  storage::ColumnCopies copies(fields.size());
  for (const size_t column : wanted) {
    copies[column] = cached->copyOf(column);
    if (copies[column])
      columns.erase(column);
  }
  return copies;
}

std::unique_ptr<Scan> FileSetTable::scan(ScanRequest request,
                                         MemoryAccount &memory) const {
  std::set<size_t> columns;
  for (const size_t column : reliedOn)
    if (column < ownColumns && format->isGuessed(column))
      columns.insert(column);
  for (const ScanColumn &column : request.columns)
    columns.insert(column.column);
  std::vector<ScanFilter> onPaths;
  for (const ScanFilter &filter : std::exchange(request.filters, {})) {
    columns.insert(filter.column);
    if (filter.column < ownColumns)
      request.filters.push_back(filter);
    else
      onPaths.push_back({filter.column - ownColumns, filter.test});
  }
  storage::ColumnCopies copies;
  if (cached && onPaths.empty() && !columns.empty())
    copies = takeCopies(columns);
  const bool readsFiles = copies.empty() || !columns.empty();

  const auto pass = std::make_shared<Pass>();
  pass->extent = {paths.select(std::move(onPaths)),
                  {columns.begin(), columns.lower_bound(ownColumns)}};
  // Making a copy has seen all of its values.
  pass->sawEnd = !readsFiles;
  {
    const std::scoped_lock lock(mutex);
    passes.push_back(pass);
  }
  return storage::scanSlices(
      *this, std::move(request), memory,
      [this, pass, copies, &memory,
       open = readsFiles ? format->read(pass->extent, memory) : nullptr] {
        return storage::readCopies(
            copies,
            open ? std::make_unique<Source>(*this, pass, open(), memory)
                 : nullptr,
            memory);
      });
}

Extent FileSetTable::everything() const {
  Extent all{paths.select({}), std::vector<size_t>(ownColumns)};
  std::iota(all.columns.begin(), all.columns.end(), 0);
  return all;
}

Extent FileSetTable::unread() const {
  const std::scoped_lock lock(mutex);
  if (passes.size() < expectedScans || passes.empty())
    return everything();
  std::set<size_t> files;
  std::set<size_t> columns;
  for (const std::shared_ptr<Pass> &pass : passes) {
    if (pass->sawEnd && pass->openMorsels == 0)
      continue;
    files.insert(pass->extent.files.begin(), pass->extent.files.end());
    columns.insert(pass->extent.columns.begin(), pass->extent.columns.end());
  }
  return {{files.begin(), files.end()}, {columns.begin(), columns.end()}};
}

} // namespace plait::formats
