#pragma once

#include "plait/Dialect/Sql/IR/Sql.h"

/// How the result of a `sql.invoke` lies in its kernel's columns.
namespace mlir::sql {

/// An attribute of a kernel's module: the address of its constants.
constexpr StringLiteral kKernelConstants = "kernel.constants_at";
/// Another: what to add to the error for an array of the wrong length.
constexpr StringLiteral kKernelHint = "kernel.hint";

/// One tensor of a result: a scalar, or an ARRAY at any depth.
struct ResultTensor {
  plait::LogicalType element;
  int64_t count = 1;
  /// Whether each element has a column. Else one column holds addresses.
  bool isSpread = true;

  int64_t columns() const { return isSpread ? count : 1; }
};

/// Depth first.
SmallVector<ResultTensor> tensorsOf(plait::LogicalType result);

/// A call's result, or a field or an element of it at a constant position. It
/// can be read from the kernel's columns without building the whole.
struct ResultPart {
  static std::optional<ResultPart> of(Value value);

  InvokeOp call;
  /// The first tensor that it covers, and the first element of that.
  size_t tensor = 0;
  int64_t element = 0;
};

/// The parts of a call's result that are used other than to take a smaller one.
SmallVector<Value> usedParts(InvokeOp call);

} // namespace mlir::sql
