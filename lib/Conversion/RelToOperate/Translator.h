#pragma once

#include "OpenPipeline.h"
#include "plait/Dialect/Rel/Analysis/RelationFacts.h"

namespace mlir::operate {

/// Turns a query's operators into pipelines, from its output down. Each is
/// asked for the columns that are `needed` above it, and a state stores only
/// those.
class Translator {
public:
  Translator(rel::QueryOp query, ModuleOp module);

  void translateQuery();

private:
  using Needed = const sql::ColumnSet &;

  /// `needed` may hold further columns than the relation has.
  Stream translate(Value relation, Needed needed);
  /// The one input of `op`, with the columns that `op` reads as well.
  Stream translateInput(rel::OperatorInterface op, Needed needed);

  Stream translateOp(rel::ScanOp op, Needed needed);
  Stream translateOp(rel::ValuesOp op, Needed needed);
  Stream translateOp(rel::FilterOp op, Needed needed);
  Stream translateOp(rel::MapOp op, Needed needed);
  Stream translateOp(rel::UnionOp op, Needed needed);
  Stream translateOp(rel::ReferenceOp op, Needed needed);
  Stream translateOp(rel::AggregateOp op, Needed needed);
  Stream translateOp(rel::JoinOp op, Needed needed);
  Stream translateOp(rel::ExpandOp op, Needed needed);
  Stream translateOp(rel::DrawOp op, Needed needed);
  Stream translateOp(rel::WindowOp op, Needed needed);
  Stream translateOp(rel::RecursiveOp op, Needed needed);
  Stream translateOp(rel::WorkingOp op, Needed needed);

  /// The rows of a relation with the `sources` also under other names.
  static Stream rename(Stream stream, Location loc,
                       ArrayRef<sql::ColumnAttr> sources,
                       ArrayRef<sql::ColumnAttr> columns, Needed needed);

  /// A buffer with the rows of a relation, which starts with `columns`. For a
  /// sort or a limit, it is the one that does their work.
  Value materialize(Value relation, ArrayRef<sql::ColumnAttr> columns);
  Value fillBuffer(Stream stream, Value relation,
                   ArrayRef<sql::ColumnAttr> columns,
                   function_ref<void(BufferInitOp)> configure = {});

  /// Starts a pipeline at the `SinkOp` of a state.
  template <typename SinkOp, typename Rows = ScanContextType,
            typename... Options>
  static Stream readState(Value state, Location loc, double rows,
                          Options... options) {
    Stream stream;
    stream.emplace_back(loc, rows, [&](OpenPipeline &pipeline) {
      return SinkOp::create(pipeline.builder(), loc,
                            Rows::get(loc.getContext()), pipeline.read(state),
                            options...);
    });
    return stream;
  }

  /// Those of `columns` that the relation has.
  sql::ColumnSet within(Value relation, Needed columns);
  SlotAttr slotOf(Value relation, sql::ColumnAttr column);
  SlotsAttr slotsOf(Value relation, ArrayRef<sql::ColumnAttr> columns);
  /// Whether the relation reads a `rel.working`.
  bool variesByRound(Value relation);
  /// The optimiser's estimate, or else a bound.
  double estimateRows(Value relation);

  rel::QueryOp query;
  MLIRContext *context;
  PlanBuilder plan;
  rel::FactAnalysis facts;
  sql::ColumnFactory names;
  /// The buffers of relations that have several references.
  DenseMap<Value, Value> shared;
  /// The buffer that the `rel.working` of each name reads.
  DenseMap<StringAttr, Value> working;
  DenseMap<Value, bool> varies;
};

/// About as many rows of a table as the cache of a core holds.
constexpr double kCachedRows = 100'000;

/// Copies the values, and all that they depend on.
SmallVector<Value> cloneExpressions(OpBuilder &builder, ValueRange values);

} // namespace mlir::operate
