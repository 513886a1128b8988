#pragma once

#include "plait/Dialect/Operate/IR/Operate.h"
#include "plait/Support/Error.h"

#include "mlir/IR/BuiltinOps.h"

#include <variant>

namespace mlir::operate {

/// What lowering leaves out of a pipeline's code, for its caller to supply.
struct Bindings {
  /// Stands for the address of a table column's dictionary.
  struct Dictionary {
    StringAttr table;
    unsigned field = 0;
  };

  /// The contents of `abi::Worker::operands`.
  std::vector<std::variant<sql::LiteralAttr, sql::ParameterOp, Dictionary,
                           plait::LogicalType>>
      operands;
  /// The errors that `abi::Outcome`s from `kFirstError` on stand for. Where the
  /// message is empty, a kernel has left one with the worker.
  std::vector<plait::Error> errors;
};

/// Adds the functions that `run` names to `target`, in the `llvm` dialect and
/// under the same names.
FailureOr<Bindings> lowerPipeline(RunOp run, SymbolTable &functions,
                                  ModuleOp target);

} // namespace mlir::operate
