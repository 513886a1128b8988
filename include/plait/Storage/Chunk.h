#pragma once

#include "plait/Catalog/Batch.h"
#include "plait/Support/Memory.h"

#include <span>
#include <vector>

namespace plait::storage {

/// How the values of a `Vector` lie in memory.
struct VectorFormat {
  PhysicalType type = PhysicalType::Int8;
  bool nullable = true;
};

/// Uncompressed rows that own their strings: what operators and results hold.
class Chunk {
public:
  Chunk(std::span<const VectorFormat> formats, MemoryAccount &memory);

  /// Copies the rows, growing as needed.
  void append(const Batch &batch);
  /// Adds `count` rows for the caller to fill through `values` and `nulls`.
  /// Long strings must be kept in `strings`, or outlive the chunk.
  void extend(size_t count);
  /// Drops all rows, and keeps the room.
  void clear();

  size_t size() const { return rows; }
  size_t columnCount() const { return columns.size(); }
  VectorFormat format(size_t column) const { return columns[column].format; }

  template <typename T = std::byte>
  T *values(size_t column) const {
    return columns[column].values.data<T>();
  }
  /// Null for a column that is not nullable.
  uint8_t *nulls(size_t column) const {
    return columns[column].nulls.data<uint8_t>();
  }
  Arena &strings() { return arena; }

  /// A column from row `first` on.
  Vector vector(size_t column, size_t first = 0) const;

private:
  struct Column {
    VectorFormat format;
    Buffer values;
    Buffer nulls;
  };

  void reserve(size_t wanted);

  MemoryAccount *memory;
  std::vector<Column> columns;
  Arena arena;
  size_t rows = 0;
  size_t capacity = 0;
};

} // namespace plait::storage
