#pragma once

#include "plait/Catalog/Adaptation.h"
#include "plait/Dialect/Operate/IR/Operate.h"
#include "plait/Support/Error.h"

#include "mlir/IR/BuiltinOps.h"

#include <variant>

namespace mlir::operate {

/// The part of a pipeline that one function runs. By default, all of it.
struct Section {
  plait::Adaptation adaptation;
  /// The position of its first op in the chain.
  size_t start = 0;
  /// Unless it reads the pipeline's source, a join's type that describes the
  /// rows of the section before.
  Type rows;
};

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
  /// The bytes that a row takes in each column of the source's batches.
  std::vector<size_t> sourceWidths;
  /// The section that remains to be lowered, if any.
  std::optional<Section> next;
};

/// Adds the functions that `run` names to `target`, in the `llvm` dialect and
/// under the same names.
FailureOr<Bindings> lowerPipeline(RunOp run, SymbolTable &functions,
                                  ModuleOp target, const Section &section = {});

} // namespace mlir::operate
