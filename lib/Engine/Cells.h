#pragma once

#include "plait/Frontend/Sql/Frontend.h"
#include "plait/Runtime/Chunks.h"
#include "plait/Storage/ColumnTable.h"

namespace plait::engine {

using frontend::Cells;

/// Hands rows to a builder. Each value has its column's type, or is NULL.
void writeCells(const Cells &rows, const Schema &schema,
                storage::TableBuilder &table, MemoryAccount &memory);

std::shared_ptr<const Table> tableOf(const Cells &rows, const Schema &schema);

Cells cellsOf(const std::vector<runtime::ChunkPtr> &chunks,
              const Schema &schema);
Value valueAt(const storage::Chunk &chunk, size_t row, size_t column,
              LogicalType type);

} // namespace plait::engine
