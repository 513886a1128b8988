#pragma once

#include "plait/Dialect/Operate/IR/Operate.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::operate {

/// The parts of a pipeline's function.
struct Pipeline {
  func::FuncOp function;
  /// The op that makes the scan context, or a `plainAggregateSink`.
  Operation *source = nullptr;
  /// The ops that each batch passes, in order. The last may be a `Source`, or
  /// the `func.return` of the batch.
  SmallVector<Operation *> chain;
  /// The `Init` of the state that the pipeline feeds, if any.
  Operation *init = nullptr;

  /// Fails, with a diagnostic, where `function` is no pipeline.
  static FailureOr<Pipeline> parse(func::FuncOp function);

  /// The position of a state among the `inputs` of the pipeline's run.
  unsigned inputIndex(Value state) const;
};

/// Adds the columns that an op of a chain reads.
void collectReadColumns(Operation *op, sql::ColumnSet &columns);

} // namespace mlir::operate
