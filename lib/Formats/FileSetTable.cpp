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

  bool openMorsel(uint64_t position) override {
    ++pass->openMorsels;
    if (inner->openMorsel(position))
      return true;
    pass->sawEnd = true;
    --pass->openMorsels;
    return false;
  }

  storage::Bounds bounds(size_t column) override {
    return column < table.ownColumns ? inner->bounds(column)
                                     : storage::Bounds();
  }

  void offer(const ScanFilter &filter,
             const storage::BoundsTest &mayPass) override {
    inner->offer(filter, mayPass);
  }

  size_t nextRows() override {
    const size_t rows = inner->nextRows();
    if (rows == 0)
      --pass->openMorsels;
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
};

FileSetTable::FileSetTable(std::shared_ptr<const FileTable> format,
                           PathColumns paths)
    : format(std::move(format)), paths(std::move(paths)),
      ownColumns(this->format->schema().size()),
      fields(this->format->schema()) {
  std::ranges::copy(this->paths.schema(), std::back_inserter(fields));
}

std::optional<double> FileSetTable::estimateSelectivity(
    std::span<const ScanFilter> filters) const noexcept {
  for (const ScanFilter &filter : filters)
    if (filter.column >= ownColumns)
      return std::nullopt;
  return format->estimateSelectivity(filters);
}

std::unique_ptr<Scan> FileSetTable::scan(ScanRequest request,
                                         MemoryAccount &memory) const {
  const auto pass = std::make_shared<Pass>();
  std::set<size_t> columns = reliedOn;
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
  pass->extent = {paths.select(std::move(onPaths)),
                  {columns.begin(), columns.lower_bound(ownColumns)}};
  {
    const std::scoped_lock lock(mutex);
    passes.push_back(pass);
  }
  return storage::scanSlices(
      *this, std::move(request), memory,
      [this, pass, &memory, open = format->read(pass->extent, memory)] {
        return std::make_unique<Source>(*this, pass, open(), memory);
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
