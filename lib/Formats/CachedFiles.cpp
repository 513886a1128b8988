#include "CachedFiles.h"

#include "plait/Support/Error.h"

namespace plait::formats {

std::shared_ptr<CachedFiles>
CachedFiles::open(std::shared_ptr<FileCache> cache, const std::string &identity,
                  const std::vector<InputFile> &files, Checkpoint checkpoint) {
  std::shared_ptr<KnownFiles> entry =
      cache ? cache->find(identity, files) : nullptr;
  if (!entry)
    return nullptr;
  auto use = std::make_shared<CachedFiles>();
  use->cache = std::move(cache);
  use->entry = std::move(entry);
  use->checkpoint = std::move(checkpoint);
  const std::scoped_lock lock(use->cache->mutex);
  use->look();
  return use;
}

std::shared_ptr<CachedFiles>
CachedFiles::keep(std::shared_ptr<const FileTable> format) const {
  auto use = std::make_shared<CachedFiles>(*this);
  const std::scoped_lock lock(cache->mutex);
  entry->columns.assign(format->schema().size(), {});
  entry->format = std::move(format);
  entry->isRevised = known != nullptr;
  use->look();
  return use;
}

void CachedFiles::look() {
  known = entry->format;
  revised = entry->isRevised;
  held.assign(entry->columns.size(), nullptr);
  hot.clear();
  for (const KnownFiles::Column &column : entry->columns)
    hot.push_back(!column.isRefused && column.rowsRead > 0 &&
                  2 * static_cast<double>(column.rowsRead) >=
                      known->estimateRows());
}

std::shared_ptr<const storage::ColumnCopy> CachedFiles::copyOf(size_t column) {
  const std::scoped_lock lock(cache->mutex);
  if (column >= held.size())
    return nullptr;
  if (!held[column] && isCurrent()) {
    held[column] = entry->columns[column].copy;
    entry->columns[column].lastUse = ++cache->clock;
  }
  return held[column];
}

void CachedFiles::copyHot(std::span<const size_t> columns, const Table &table) {
  std::vector<size_t> wanted;
  for (const size_t column : columns)
    if (!copyOf(column) && column < hot.size() && hot[column])
      wanted.push_back(column);
  // Eight bytes a value is a fair guess; a wrong one only wastes some time.
  if (wanted.empty() ||
      table.estimateRows() * 8 * static_cast<double>(wanted.size()) >
          static_cast<double>(cache->makeRoom()))
    return;

  storage::ColumnCopies copies(wanted.size());
  try {
    copies = storage::copyColumns(table, wanted, cache->memory, checkpoint);
  } catch (const Error &) {
    // The scan itself reports whatever is wrong with the rows that it needs.
    checkpoint();
  }
  const std::scoped_lock lock(cache->mutex);
  for (size_t i = 0; i < wanted.size(); ++i) {
    hot[wanted[i]] = false;
    held[wanted[i]] = copies[i];
    if (isCurrent())
      entry->columns[wanted[i]] = {.copy = copies[i],
                                   .lastUse = ++cache->clock,
                                   .isRefused = !copies[i]};
  }
}

void CachedFiles::noteRead(std::span<const size_t> columns, uint64_t rows) {
  const std::scoped_lock lock(cache->mutex);
  if (isCurrent())
    for (const size_t column : columns)
      entry->columns[column].rowsRead += rows;
}

} // namespace plait::formats
