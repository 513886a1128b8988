#pragma once

#include "plait/Catalog/Table.h"
#include "plait/Storage/Chunk.h"

#include <functional>
#include <random>

/// Random rows and scans, and what `compare` says that the scans must deliver.
namespace plait::test {

using Column = std::vector<Value>;

struct Rows {
  Schema schema;
  std::vector<Column> columns;

  size_t size() const { return columns.front().size(); }
  void add(const std::string &name, LogicalType type, Column values);
  /// The rows from `first` up to `end`, nullable throughout.
  std::shared_ptr<storage::Chunk> chunk(size_t first, size_t end) const;
};

class Random {
public:
  explicit Random(uint64_t seed) : engine(seed) {}

  size_t below(size_t limit) { return engine() % limit; }
  bool oneIn(size_t odds) { return below(odds) == 0; }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  /// A few columns of any types, with few or many values, sorted or not.
  Rows rows();
  ScanRequest request(const Rows &rows, const Table &table);

private:
  Column column(LogicalType type, size_t size);
  Value value(LogicalType type, const IntegerRange &range);
  Int128 integer(const IntegerRange &range);
  Value constant(const Column &column, LogicalType type);
  ScanFilter filter(const Rows &rows);
  KeyFilter keys(const Column &column, LogicalType type);

  std::mt19937_64 engine;
  std::vector<std::vector<uint32_t>> bitmaps;
};

/// Checks `property` for `cases` seeds, the same ones on every run.
void forSeeds(int cases, const std::function<void(Random &)> &property);

/// An account without a limit.
std::shared_ptr<MemoryAccount> memory();

/// What a scan delivers, with dictionary positions turned back into strings.
std::vector<Column> scanAll(const Table &table, const ScanRequest &request);
/// One whole column, spelled out and joined by commas.
std::string spellColumn(const Table &table, size_t column,
                        std::vector<ScanFilter> filters = {});

/// Whether the values keep to what the statistics promise.
bool fits(const Column &values, const ColumnStatistics &statistics);

/// Within `forSeeds`, asserts that random scans of `table` agree with `rows`.
void checkScans(Random &random, const Rows &rows, const Table &table);

/// The message of the `Error` that `action` throws, or nothing.
std::string errorOf(const std::function<void()> &action);

} // namespace plait::test
