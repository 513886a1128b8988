#pragma once

#include "plait/Catalog/Aggregate.h"
#include "plait/Catalog/Window.h"
#include "plait/Runtime/Sort.h"
#include "plait/Runtime/State.h"

#include <variant>

namespace plait::runtime {

/// The rows that a call sees from each row, as `#sql.frame` describes them.
struct Frame {
  struct Unbounded {};
  /// The column that holds, in each row, the value of `key` at the bound.
  struct AtValue {
    size_t column = 0;
  };
  /// A number is an offset in rows or in groups of peers.
  using Bound = std::variant<Unbounded, int64_t, AtValue>;

  bool countsGroups = false;
  Bound start, end;
  /// The column that `AtValue` bounds are compared with.
  size_t key = 0;
};

struct WindowCall {
  std::variant<WindowFunction, const Aggregate *> function;
  std::vector<size_t> arguments;
  Frame frame;
  LogicalType result;
  bool nullable = true;
  SourceLocation location;
};

struct WindowOptions {
  Formats formats;
  /// The keys of the partitions, then those of the order within each.
  std::vector<SortKey> order;
  size_t partitionKeys = 0;
  std::vector<WindowCall> calls;
};

/// A state that generated code feeds as it does a buffer. It gives the rows in
/// `order`, with a further column for each call.
std::unique_ptr<State> createWindow(Query &query, WindowOptions options);

} // namespace plait::runtime
