#pragma once

#include "plait/Storage/Slice.h"
#include "plait/Support/Nested.h"

#include <arrow/array/data.h>

namespace plait::formats {

/// Our type for one of Arrow's lists, structs or maps, if all within it has
/// one.
std::optional<LogicalType> nestedTypeOf(const arrow::DataType &type);

/// Turns Arrow's nested arrays, which lie column by column, into our values.
class NestedReader {
public:
  /// `nestedTypeOf` must know the type.
  NestedReader(const arrow::DataType &type, MemoryAccount &memory);
  NestedReader(const NestedReader &) = delete;
  NestedReader &operator=(const NestedReader &) = delete;
  ~NestedReader();

  /// Sets `out` for the selected rows, which count from `first`. The values
  /// last until the next call. Throws `Error` for an impossible one.
  void read(const arrow::ArrayData &array, size_t first,
            const storage::Selection &selection, StringView *out);

private:
  class Node;

  std::unique_ptr<Node> root;
  NestedWriter writer;
  Arena bytes;
};

} // namespace plait::formats
