#pragma once

#include "plait/Dialect/Operate/IR/Pipeline.h"

namespace mlir::operate {

using BuildValues = function_ref<SmallVector<Value>(OpBuilder &)>;

/// Reads each of the columns.
SmallVector<Value> readColumns(OpBuilder &builder, Location loc,
                               ArrayRef<sql::ColumnAttr> columns);

/// A pipeline that has its source, and still takes further ops.
class OpenPipeline {
public:
  /// `open` makes a scan context, over which the pipeline then loops, or a
  /// single batch. `rows` is an estimate.
  OpenPipeline(Location loc, double rows,
               function_ref<Value(OpenPipeline &)> open);

  /// Inserts where the next op of the chain belongs.
  OpBuilder &builder() { return chainEnd; }
  Value batch() const { return current; }
  bool hasLoop() const { return loops; }

  /// The argument through which the pipeline reads a state of the plan.
  Value read(Value state);

  /// Makes `op`'s result the current batch.
  void advance(Operation *op) { current = op->getResult(0); }
  /// Adds an op that takes the batch and `arguments`.
  template <typename Op, typename... Arguments>
  Op append(Location loc, Arguments... arguments) {
    auto op =
        Op::create(chainEnd, loc, current.getType(), current, arguments...);
    advance(op);
    return op;
  }
  void filter(Location loc, BuildValues conditions);
  void map(Location loc, ArrayRef<sql::ColumnAttr> columns, BuildValues values);

  /// Notes that about this many rows come this far.
  void expectRows(double estimate) { rows = std::max(rows, estimate); }

  /// Adds an op at the function's start that takes the worker.
  Value initialize(function_ref<Value(OpBuilder &, Value worker)> create);

private:
  friend class PlanBuilder;

  OwningOpRef<func::FuncOp> function;
  OpBuilder chainEnd;
  Value current;
  bool loops = false;
  double rows;
  SmallVector<Value> inputs;
};

/// The rows of a relation, which the branches of a union or of an outer join
/// deliver through a pipeline each.
using Stream = std::vector<OpenPipeline>;

/// Closes pipelines, and schedules them in that order.
class PlanBuilder {
public:
  PlanBuilder(ModuleOp module, Location loc);

  /// `returned` is a state, a batch or nothing. Gives its value in the plan.
  Value close(OpenPipeline pipeline, Value returned, Value continued = {});

  /// Closes the pipelines with a `SourceOp` into one state, which `init` makes.
  template <typename SourceOp>
  Value closeInto(Stream stream, Location loc,
                  function_ref<Value(OpBuilder &, Value worker)> init,
                  BuildValues inputs) {
    Value planned;
    for (OpenPipeline &pipeline : stream) {
      const Value state = pipeline.initialize(init);
      auto source =
          SourceOp::create(pipeline.builder(), loc, pipeline.batch(), state);
      sql::buildExpressions(source.getInputs(), loc, inputs);
      planned = close(std::move(pipeline), state, planned);
    }
    return planned;
  }

  /// Schedules a recursion. `round` closes the pipelines of one round, and
  /// gives its buffer.
  Value iterate(Value seed, bool distinct, std::optional<uint64_t> enough,
                function_ref<Value(Value working)> round);

  /// Ends the plan.
  void finish(Value rows, ArrayRef<SlotAttr> columns);

private:
  FlatSymbolRefAttr createMerge(Location loc, Type state);

  OpBuilder functions;
  OpBuilder schedule;
  PlanOp plan;
  /// They follow the pipelines in the module.
  OpBuilder merges;
  unsigned pipelineCount = 0;
};

} // namespace mlir::operate
