#pragma once

#include "plait/Catalog/Table.h"
#include "plait/Runtime/Aggregation.h"
#include "plait/Runtime/Buffers.h"

#include <variant>

namespace plait::runtime {

/// A compiled query. It holds no IR and no state of any one run, so it can run
/// any number of times. States are named by their position in `states`.
struct Plan {
  struct Join {
    size_t rowSize = 0;
    bool exactKey = false;
  };
  struct HashGroups {
    GroupRows rows;
  };
  struct DenseGroups {
    GroupRows rows;
    size_t places = 0;
  };
  struct PlainGroup {
    GroupRows rows;
  };
  using StateKind =
      std::variant<Join, HashGroups, DenseGroups, PlainGroup, BufferOptions>;

  struct TableSource {
    /// A join whose keys filter a column of the table.
    struct JoinKey {
      size_t state = 0;
      size_t column = 0;
    };
    std::shared_ptr<const Table> table;
    ScanRequest request;
    std::vector<JoinKey> joinKeys;
  };
  struct StateSource {
    size_t state = 0;
  };
  struct LiteralSource {
    Formats formats;
    /// Nothing stands for NULL.
    std::vector<std::vector<std::optional<Datum>>> rows;
  };

  struct Pipeline {
    abi::PipelineFunction *function = nullptr;
    std::variant<TableSource, StateSource, LiteralSource> source;
    /// Every state that it reads.
    std::vector<size_t> inputs;
    /// The state that it feeds, if any.
    std::optional<size_t> output;
    std::vector<Datum> operands;
    /// The errors that `function` numbers from `abi::kFirstError`.
    std::vector<Error> errors;
  };

  std::vector<StateKind> states;
  std::vector<Pipeline> pipelines;

  /// A buffer, whose first columns are the query's.
  size_t resultState = 0;

  /// The code, tables and strings that the pipelines point at.
  std::vector<std::shared_ptr<const void>> resources;
};

} // namespace plait::runtime
