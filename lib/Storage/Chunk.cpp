#include "plait/Storage/Chunk.h"

namespace plait::storage {

Chunk::Chunk(std::span<const VectorFormat> formats, MemoryAccount &memory)
    : memory(&memory), arena(memory) {
  columns.reserve(formats.size());
  for (const VectorFormat format : formats)
    columns.push_back({.format = format});
}

void Chunk::append(const Batch &batch) {
  const size_t first = rows;
  const auto count = static_cast<size_t>(batch.size);
  if (count == 0)
    return;
  extend(count);
  for (size_t i = 0; i < columns.size(); ++i) {
    const Vector &from = batch.columns[i];
    const VectorFormat format = columns[i].format;
    if (format.type == PhysicalType::String) {
      const auto *texts = static_cast<const StringView *>(from.values);
      StringView *kept = values<StringView>(i) + first;
      for (size_t row = 0; row < count; ++row)
        kept[row] = arena.keep(texts[row]);
    } else {
      const size_t width = byteWidth(format.type);
      std::memcpy(values(i) + first * width, from.values, count * width);
    }
    if (format.nullable && from.nulls)
      std::memcpy(nulls(i) + first, from.nulls, count);
    else if (format.nullable)
      std::memset(nulls(i) + first, 0, count);
  }
}

void Chunk::extend(size_t count) {
  if (rows + count > capacity)
    reserve(std::max(rows + count, 2 * capacity));
  rows += count;
}

void Chunk::clear() {
  rows = 0;
  arena.reset();
}

Vector Chunk::vector(size_t column, size_t first) const {
  const VectorFormat format = columns[column].format;
  return {values(column) + first * byteWidth(format.type),
          format.nullable ? nulls(column) + first : nullptr};
}

void Chunk::reserve(size_t wanted) {
  const auto regrow = [&](Buffer &buffer, size_t width) {
    Buffer larger(*memory, wanted * width);
    std::copy_n(buffer.data(), rows * width, larger.data());
    buffer = std::move(larger);
  };
  for (Column &column : columns) {
    regrow(column.values, byteWidth(column.format.type));
    if (column.format.nullable)
      regrow(column.nulls, 1);
  }
  capacity = wanted;
}

} // namespace plait::storage
