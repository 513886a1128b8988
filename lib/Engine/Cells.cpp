#include "Cells.h"

namespace plait::engine {

void writeCells(const Cells &rows, const Schema &schema,
                storage::TableBuilder &table, MemoryAccount &memory) {
  runtime::Formats formats;
  for (const Field &field : schema)
    formats.push_back({field.type.physical()});
  storage::Chunk chunk(formats, memory);
  std::vector<Vector> vectors(schema.size());
  storage::TableWriter &writer = table.addWriter();
  for (size_t first = 0; first < rows.size(); first += kBatchSize) {
    const size_t count = std::min<size_t>(kBatchSize, rows.size() - first);
    chunk.clear();
    chunk.extend(count);
    for (size_t column = 0; column < schema.size(); ++column) {
      for (size_t row = 0; row < count; ++row) {
        const Value &value = rows[first + row][column];
        value.datum().store(formats[column].type, chunk.values(column), row);
        chunk.nulls(column)[row] = value.isNull() ? 1 : 0;
      }
      vectors[column] = chunk.vector(column);
    }
    writer.append(0, {static_cast<int64_t>(count), vectors.data()});
  }
}

std::shared_ptr<const Table> tableOf(const Cells &rows, const Schema &schema) {
  const auto memory = std::make_shared<MemoryAccount>();
  const auto table = storage::createTable(schema, memory);
  writeCells(rows, schema, *table, *memory);
  return table->finish();
}

Cells cellsOf(const std::vector<runtime::ChunkPtr> &chunks,
              const Schema &schema) {
  Cells rows;
  for (const runtime::ChunkPtr &chunk : chunks) {
    for (size_t row = 0; row < chunk->size(); ++row) {
      rows.emplace_back();
      for (size_t column = 0; column < schema.size(); ++column)
        rows.back().push_back(
            valueAt(*chunk, row, column, schema[column].type));
    }
  }
  return rows;
}

Value valueAt(const storage::Chunk &chunk, size_t row, size_t column,
              LogicalType type) {
  const Vector at = chunk.vector(column, row);
  if (at.nulls && *at.nulls)
    return Value::nullOf(type);
  return {type, Datum::load(type.physical(), at.values, 0)};
}

} // namespace plait::engine
