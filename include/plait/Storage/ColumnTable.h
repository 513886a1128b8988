#pragma once

#include "plait/Catalog/Table.h"

#include <functional>
#include <memory>

namespace plait::storage {

/// Encodes one thread's rows into the blocks of a `TableBuilder`.
class TableWriter {
public:
  virtual ~TableWriter() = default;

  /// Copies a batch whose columns have the physical types of the schema. Any of
  /// them may lack `nulls`. Rows end up ordered by `morsel`, then by arrival;
  /// all of a morsel comes to one writer, before any later morsel.
  virtual void append(uint64_t morsel, const Batch &batch) = 0;
};

/// Makes a compressed table in memory. Every method throws `Error` when memory
/// runs out.
class TableBuilder {
public:
  virtual ~TableBuilder() = default;

  /// Thread-safe. The builder owns the writer.
  virtual TableWriter &addWriter() = 0;
  /// Runs on the threads of the caller's TBB arena.
  virtual std::shared_ptr<const Table> finish() = 0;
};

std::unique_ptr<TableBuilder>
createTable(Schema schema, std::shared_ptr<MemoryAccount> memory);

/// A builder whose table starts with the rows of `table`, which a builder made
/// and which stays as it is. The two share their blocks.
std::unique_ptr<TableBuilder> extendTable(const Table &table);

} // namespace plait::storage
