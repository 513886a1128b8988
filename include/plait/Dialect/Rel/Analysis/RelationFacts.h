#pragma once

#include "plait/Dialect/Rel/IR/Rel.h"
#include "plait/Dialect/Sql/Analysis/ExpressionFacts.h"

#include <memory>

namespace mlir::rel {

/// What is certain of a relation.
struct RelationFacts {
  /// Of every column; `mayRaise` is false. The range of a `sum` follows from
  /// its argument's and from `maxRows`.
  sql::ColumnFacts columns;
  /// The relation has no more rows. Infinite where no bound is known.
  double maxRows = 0;
};

/// Finds the facts of relations, each once. They fall when an operator beneath
/// changes what it gives.
class FactAnalysis {
public:
  /// The reference lasts as long as the analysis.
  const RelationFacts &of(Value relation);

  /// What holds for the columns of all of `op`'s inputs, and so for what its
  /// expressions read.
  sql::ColumnFacts ofInputs(Operation *op);

private:
  DenseMap<Value, std::unique_ptr<RelationFacts>> known;
};

} // namespace mlir::rel
