#pragma once

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::toy {

using Shape = SmallVector<int64_t, 4>;

/// Whether it holds `f64`, and is unranked or has a static shape.
bool isTensor(Type type);
/// `tensor<*xf64>`.
TensorType unrankedType(MLIRContext *context);
RankedTensorType tensorType(MLIRContext *context, ArrayRef<int64_t> shape);
DenseElementsAttr numberAttr(MLIRContext *context, double number);

LogicalResult verifyShape(Operation *op);

} // namespace mlir::toy

#include "plait/Dialect/Toy/IR/ToyEnums.h.inc"
#include "plait/Dialect/Toy/IR/ToyInterfaces.h.inc"
#include "plait/Dialect/Toy/IR/ToyOpsDialect.h.inc"
#define GET_TYPEDEF_CLASSES
#include "plait/Dialect/Toy/IR/ToyOpsTypes.h.inc"
#define GET_OP_CLASSES
#include "plait/Dialect/Toy/IR/ToyOps.h.inc"

namespace mlir::toy {

unsigned arityOf(Function function);

/// Whether each element of the op's result comes from the same place in its
/// operands.
inline bool isElementwise(Operation *op) {
  return isa<AddOp, SubOp, MulOp, DivOp, MapOp>(op);
}

inline YieldOp yieldOf(Region &region) {
  return cast<YieldOp>(region.front().back());
}

} // namespace mlir::toy
