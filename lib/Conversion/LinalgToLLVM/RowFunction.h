#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

/// What the passes below linalg share. TensorPasses.td defines their terms.
namespace mlir::kernel {

/// Marks the parameters that a row function writes its results to.
constexpr StringLiteral kResult = "kernel.result";
constexpr StringLiteral kPoll = "kernel.poll";

/// The functions that have a body.
inline SmallVector<func::FuncOp> definitionsIn(ModuleOp module) {
  return llvm::filter_to_vector<6>(
      module.getOps<func::FuncOp>(),
      [](func::FuncOp function) { return !function.isExternal(); });
}

inline bool isPoll(Operation *op) {
  auto call = dyn_cast<func::CallOp>(op);
  return call && call.getCallee() == kPoll;
}

LogicalResult checkRowFunction(func::FuncOp function);

/// Moves every alloc to the stack, or into a new last parameter. Gives the size
/// of that in bytes.
FailureOr<int64_t> placeBuffers(func::FuncOp function);

/// A parameter of a row function.
struct Column {
  MemRefType type;
  bool isResult = false;
};

/// Adds an `abi::TensorKernel` that calls `row` for each row, or group of rows.
/// `row` takes a pointer for each column, then the scratch and the context.
void addRowDriver(StringRef name, LLVM::LLVMFuncOp row,
                  ArrayRef<Column> columns);

} // namespace mlir::kernel
