#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::kernel {

/// Finds what in a row function can differ from one row to the next. A memref
/// varies if its contents do.
class Variance {
public:
  explicit Variance(func::FuncOp function);

  bool varies(Value value) const { return varying.contains(value); }
  bool anyVaries(ValueRange values) const {
    return llvm::any_of(values, [&](Value value) { return varies(value); });
  }
  /// Whether `op` is a branch or a loop that rows can take differently.
  bool diverges(Operation *op) const;
  /// Whether a buffer has lanes in use that are switched off at `store`.
  bool needsMask(Operation *store, Value buffer) const;

private:
  void visit(Operation *op);
  void flow(ValueRange from, ValueRange to);

  DenseSet<Value> varying;
};

} // namespace mlir::kernel
