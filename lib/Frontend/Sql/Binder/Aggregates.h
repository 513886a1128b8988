#pragma once

#include "RelationBuilder.h"

#include "llvm/ADT/MapVector.h"

namespace plait::frontend {

struct SortItem {
  Scalar value;
  bool descending = false;
  bool nullsFirst = false;

  bool operator==(const SortItem &) const = default;
};

/// An aggregate that operators compute by themselves.
struct Reduction {
  /// A `rel::AggregateKind`, or the name of a `plait::Aggregate`.
  StringRef primitive;
  /// At most two.
  Scalars arguments;
  LogicalType type;
  bool distinct = false;
};

/// What a SELECT computes for each of its groups.
struct Aggregates {
  /// By result column.
  llvm::MapVector<ColumnAttr, Reduction> calls;
  /// The result column for each primitive, DISTINCT and arguments.
  llvm::DenseMap<std::tuple<StringRef, unsigned, Scalar, Scalar>, ColumnAttr>
      results;
  /// The arguments of each `grouping(...)`, by result column.
  llvm::MapVector<ColumnAttr, std::pair<Scalars, SourceLocation>> groupings;

  bool empty() const { return calls.empty() && groupings.empty(); }
  bool gives(ColumnAttr column) const {
    return calls.contains(column) || groupings.contains(column);
  }

  /// Gives the result's column. Equal reductions share one.
  ColumnAttr add(RelationBuilder &relations, const Reduction &reduction);
  void appendArguments(std::vector<Output> &outputs) const;
  /// The calls, given a column for each of those arguments, and for each
  /// result.
  SmallVector<rel::AggregationAttr>
  aggregations(ArrayRef<ColumnAttr> arguments,
               ArrayRef<ColumnAttr> columns) const;
};

} // namespace plait::frontend
