#pragma once

#include "ScalarBuilder.h"

#include "plait/Catalog/Table.h"
#include "plait/Dialect/Rel/IR/Rel.h"

#include "mlir/IR/BuiltinOps.h"

namespace plait::frontend {

namespace rel = mlir::rel;

/// The result of a `rel` op.
using Relation = mlir::Value;
using Columns = SmallVector<ColumnAttr, 4>;

/// A subquery in an expression, which reads the `marker` of its join.
struct Subquery {
  rel::JoinKind kind = rel::JoinKind::Mark;
  Relation rows;
  ColumnAttr marker;
  /// The comparison of an IN or an ANY, or null.
  Scalar test;
  /// What `rows` reads of the query directly around it.
  Columns outerReads;
  SourceLocation location;
};

/// An expression, and what to call its column in the IR.
struct Output {
  std::string name;
  Scalar value;
};

/// Appends operators to a `rel.query`.
///
/// A subquery waits until an operator evaluates an expression that reads it,
/// and is then joined to that operator's input. So expressions can be bound in
/// any order, before it is known on which side of a grouping they belong.
class RelationBuilder {
public:
  RelationBuilder(mlir::ModuleOp module, ScalarBuilder &scalars);

  ColumnAttr newColumn(StringRef hint, LogicalType type);
  Columns newColumnsLike(ArrayRef<ColumnAttr> columns);

  void defer(Subquery subquery);
  /// The subquery with this marker, if it still waits.
  Subquery *findWaiting(ColumnAttr marker);
  /// The columns that `value` reads, itself or through waiting subqueries.
  sql::ColumnSet dependenciesOf(Scalar value);

  /// `columns` has one for each field, and null for an unsupported one.
  Relation scan(StringRef key, const Table &table,
                ArrayRef<ColumnAttr> columns);
  Relation values(ArrayRef<ColumnAttr> columns,
                  ArrayRef<sql::LiteralsAttr> rows);
  Relation oneRow();
  Relation filter(Relation input, Scalar condition);
  /// Makes each output a column of `relation`, which gains those that it lacks.
  /// Equal outputs share a column, unless they must be `separate`.
  Columns compute(Relation &relation, ArrayRef<Output> outputs,
                  bool separate = false);
  /// Undoes `compute`, if that was the last step and made `column`: returns the
  /// column's expression, and steps `relation` back. Otherwise gives null.
  Scalar uncompute(Relation &relation, ColumnAttr column);
  Relation join(rel::JoinKind kind, Relation left, Relation right,
                Scalar condition, bool lateral = false);
  Relation aggregate(Relation input, ArrayRef<ColumnAttr> keys,
                     ArrayRef<rel::AggregationAttr> aggregations = {});
  /// Without keys, only takes the slice.
  Relation sort(Relation input, ArrayRef<rel::SortKeyAttr> keys,
                std::optional<int64_t> limit, int64_t offset = 0,
                size_t per = 0);
  Relation unionAll(ArrayRef<Relation> inputs, ArrayRef<Columns> sources,
                    ArrayRef<ColumnAttr> columns);
  Relation reference(Relation input, ArrayRef<ColumnAttr> sources,
                     ArrayRef<ColumnAttr> columns);

  /// Ends the query, and erases the operators that its result does not need.
  void output(Relation input, ArrayRef<ColumnAttr> columns,
              ArrayRef<StringRef> names);

private:
  template <typename Op, typename... Arguments>
  Op make(const Arguments &...arguments);
  void fill(mlir::Region &region, ArrayRef<Scalar> values);
  sql::ColumnsAttr listOf(ArrayRef<ColumnAttr> columns);

  Columns waitingIn(Scalar value);
  Relation joinSubquery(Relation input, ColumnAttr marker);
  Relation joinSubqueries(Relation input, Scalar reader);
  Relation filterInOrder(Relation input, ArrayRef<Scalar> conditions);
  rel::JoinOp plainJoin(rel::JoinKind kind, Relation left, Relation right,
                        ArrayRef<Scalar> conditions, bool lateral);
  bool joinSubqueriesToSides(Relation &left, Relation &right, Scalar condition);

  ScalarBuilder &scalars;
  Reporter &reporter;
  mlir::OpBuilder builder;
  sql::ColumnFactory columnFactory;
  size_t columnCount = 0;
  llvm::DenseMap<Relation, unsigned> heights;
  llvm::DenseMap<ColumnAttr, Scalar> definitions;
  llvm::DenseMap<ColumnAttr, Subquery> waiting;
};

} // namespace plait::frontend
