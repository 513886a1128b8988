#pragma once

#include "Aggregates.h"

namespace plait::frontend {

struct AggregateCall;

/// How a window divides and sorts its rows.
struct Arrangement {
  Scalars partition;
  std::vector<SortItem> order;

  bool operator==(const Arrangement &) const = default;
};

/// As `sql::FrameAttr`, with expressions for columns.
struct Frame {
  /// Unbounded if it has neither part.
  struct Bound {
    std::optional<int64_t> offset;
    Scalar value;

    bool isUnbounded() const { return !offset && !value; }
    bool operator==(const Bound &) const = default;
  };

  bool groups = false;
  Bound start;
  Bound end;
  Scalar key;

  bool operator==(const Frame &) const = default;
};

/// The window functions of one SELECT. Like aggregates, they wait until the
/// rows that they read exist.
class Windows {
public:
  /// Reads one of `rel.window`'s functions. It may read earlier ones.
  Scalar call(RelationBuilder &relations, const Reduction &function,
              const Arrangement &arrangement, const Frame &frame = Frame());
  /// Reads an aggregate of whole partitions, which needs no sort: its groups
  /// are joined back to their rows.
  Scalar total(RelationBuilder &relations, const Scalars &partition,
               llvm::function_ref<Scalar(Aggregates &)> build);

  bool empty() const { return results.empty(); }
  bool gives(ColumnAttr column) const { return results.contains(column); }
  /// Replaces each expression over the input that is not a constant.
  void rewriteInputs(llvm::function_ref<Scalar(Scalar)> rewrite);
  /// Adds the operators that compute all results.
  Relation apply(RelationBuilder &relations, Relation input) const;

private:
  struct Call {
    ColumnAttr result;
    Reduction function;
    Arrangement arrangement;
    Frame frame;
  };
  struct Totals {
    Scalars partition;
    Aggregates aggregates;
    /// Expressions over `aggregates`, which are computed once for a partition.
    llvm::MapVector<Scalar, ColumnAttr> results;
  };

  ColumnAttr newResult(RelationBuilder &relations, StringRef hint,
                       LogicalType type);
  static Relation joinTotals(RelationBuilder &relations, Relation input,
                             const Totals &totals);
  static Relation sortAndCall(RelationBuilder &relations, Relation input,
                              ArrayRef<const Call *> calls);

  std::vector<Call> calls;
  std::vector<Totals> totals;
  sql::ColumnSet results;
};

/// One use of OVER.
struct WindowUse {
  RelationBuilder &relations;
  Windows &windows;
  Arrangement arrangement;
  Frame frame;
  bool ignoreNulls = false;
};

// WindowFunctions.cpp

/// Of the functions that need OVER.
std::vector<std::string> windowFunctionNames();
bool isWindowFunction(StringRef name);
/// `call` is of such a function, or of an aggregate.
Scalar callOverWindow(const AggregateCall &call, const WindowUse &over);

} // namespace plait::frontend
