#pragma once

#include "ExpressionPool.h"
#include "plait/Dialect/Rel/IR/Rel.h"

namespace mlir::rel {

/// A column, and the expression in a pool that computes it.
struct Definition {
  sql::ColumnAttr column;
  Value value;
};

using Renaming = DenseMap<sql::ColumnAttr, sql::ColumnAttr>;

/// Renames the columns that `op` defines or reads.
void renameColumns(Operation *op, const Renaming &renaming);

/// The operators that `relation` is made of, each once, inputs first and left
/// before right.
SmallVector<Operation *> operatorsOf(Value relation);

/// A relation that can be read more than once.
struct SharedRelation {
  /// Takes the relation's place, and has its columns.
  ReferenceOp original;
  /// What those columns are called beneath the references.
  Renaming sources;
};

/// Rewrites one query. Passes link operators as they like and abandon those
/// they do not need; the editor's destructor then orders and cleans the block.
class PlanEditor {
public:
  explicit PlanEditor(QueryOp query);
  ~PlanEditor();
  PlanEditor(const PlanEditor &) = delete;
  PlanEditor &operator=(const PlanEditor &) = delete;

  OutputOp output() const { return terminator; }
  SmallVector<Operation *> operators() {
    return operatorsOf(terminator.getInput());
  }

  /// Replaces each input of `op` by what `rewrite` makes of it. A relation with
  /// several references is rewritten once.
  void rewriteInputs(Operation *op, function_ref<Value(Value)> rewrite);
  /// Gives the users of `op` what `rewrite` returns, which may be built on
  /// `op`.
  static void replace(Operation *op, function_ref<Value()> rewrite);

  sql::ColumnAttr newColumn(StringRef hint, plait::LogicalType type);
  sql::ColumnAttr newColumn(sql::ColumnAttr like);
  SmallVector<sql::ColumnAttr> newColumns(ArrayRef<sql::ColumnAttr> like);
  sql::ColumnsAttr list(ArrayRef<sql::ColumnAttr> columns,
                        ArrayRef<sql::ColumnAttr> more = {});

  /// With nothing to test or to compute, these two give `input` itself.
  Value filter(Value input, ArrayRef<Value> conditions);
  Value map(Value input, ArrayRef<Definition> definitions);
  JoinOp join(JoinKind kind, Value left, Value right,
              ArrayRef<Value> conditions);
  AggregateOp aggregate(Value input, ArrayRef<sql::ColumnAttr> keys,
                        ArrayRef<AggregationAttr> aggregations = {});
  Value values(Location loc, ArrayRef<sql::ColumnAttr> columns,
               ArrayRef<sql::LiteralsAttr> rows);

  /// The caller must put the result's `original` in place of `relation`.
  SharedRelation share(Value relation);
  /// Reads `columns` of a shared relation once more, under new names.
  ReferenceOp reread(SharedRelation &shared, ArrayRef<sql::ColumnAttr> columns);

  void prependConditions(JoinOp join, ArrayRef<Value> conditions);
  /// Empties the region of `map` into the pool.
  SmallVector<Definition> takeDefinitions(MapOp map);
  /// Defines `column` as `count`, or as 0 where that is NULL.
  Definition zeroIfNull(Location loc, sql::ColumnAttr column,
                        sql::ColumnAttr count);

  OpBuilder builder;
  ExpressionPool pool;

private:
  OutputOp terminator;
  std::optional<sql::ColumnFactory> factory;
  DenseMap<Value, Value> rewrittenShared;
};

} // namespace mlir::rel
