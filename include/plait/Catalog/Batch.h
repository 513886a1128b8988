#pragma once

#include <cstdint>

namespace plait {

/// The most rows that a batch holds.
constexpr int64_t kBatchSize = 2048;

/// One column of a batch. Its type is agreed beforehand.
struct Vector {
  /// An array of a `PhysicalType`. A NULL string is empty; any other NULL holds
  /// an arbitrary value.
  const void *values = nullptr;
  /// A byte per row: 1 for NULL, else 0. Present exactly if the column was
  /// declared nullable.
  const uint8_t *nulls = nullptr;
};

/// Some rows, column by column. It owns nothing. Generated code reads this
/// layout.
struct Batch {
  int64_t size = 0;
  const Vector *columns = nullptr;
};

} // namespace plait
