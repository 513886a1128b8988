#pragma once

#include "InputFile.h"
#include "Options.h"
#include "plait/Catalog/Table.h"
#include "plait/Storage/Slice.h"

namespace plait::formats {

/// What Hive calls the folder of a NULL.
constexpr std::string_view kNullPartition = "__HIVE_DEFAULT_PARTITION__";

struct PathOptions {
  explicit PathOptions(Options &options);

  /// Nothing to read partitions if every path has some.
  std::optional<bool> partitions;
  /// The name of the column of paths; empty for none.
  std::string filename;
};

/// The columns that the files' paths give: one for each key of folders named
/// `key=value`, and the paths themselves.
class PathColumns {
public:
  /// A key that is among `taken`, the files' own columns, gives none.
  PathColumns(const std::vector<std::string> &files, const PathOptions &options,
              const Schema &taken, std::shared_ptr<MemoryAccount> memory);

  const Schema &schema() const { return fields; }
  const Value &valueOf(size_t column, size_t file) const {
    return values[column][file];
  }

  /// The files that pass `filters`, which count columns as `schema` does.
  std::vector<size_t> select(std::vector<ScanFilter> filters) const;

private:
  void add(std::string name, std::vector<Value> column, LogicalType type);
  void tabulate();

  std::shared_ptr<MemoryAccount> memory;
  size_t fileCount;
  Schema fields;
  std::vector<std::vector<Value>> values;
  /// A row for each file: its values, then its position.
  std::shared_ptr<const Table> table;
};

/// One value for every row of a batch.
class ConstantColumn {
public:
  ConstantColumn(LogicalType type, MemoryAccount &memory);

  /// `value` must outlive the slice.
  storage::Slice repeat(const Value &value);

private:
  Buffer entry;
  Buffer positions;
  storage::Dictionary dictionary;
  const Value *current = nullptr;
};

} // namespace plait::formats
