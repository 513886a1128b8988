#pragma once

#include "Node.h"
#include "plait/Dialect/AI/Builder/Evaluator.h"

#include "llvm/ADT/StringMap.h"

#include <set>

namespace plait::onnx {

struct Resolution;

/// Where the nodes of one graph or function body are imported.
struct Scope {
  mlir::OpBuilder *builder = nullptr;
  const Opsets *opsets = nullptr;
  /// Those of the function's caller. Null outside a function.
  const Attributes *attributes = nullptr;
  /// That of the node that holds or calls the graph.
  mlir::Location loc;
  /// The graph around this one, whose names are seen here too.
  const Scope *outer = nullptr;
  /// A function's input that is left out is null.
  llvm::StringMap<Tensor> values;
};

/// Walks graphs, inlines functions, and hands each other node to its operator.
/// Errors are MLIR diagnostics.
class Importer {
public:
  /// `inputs` are those of `entry`.
  Importer(const Model &model, mlir::Block &entry, ArrayRef<Array> inputs);

  /// Imports only the nodes that the outputs need.
  FailureOr<Tensors> importGraph(const Graph &graph, ArrayRef<Tensor> arguments,
                                 Scope &scope, ArrayRef<size_t> outputs);
  FailureOr<Tensors> importGraph(const Graph &graph, ArrayRef<Tensor> arguments,
                                 Scope &scope);

  std::optional<Array> evaluate(mlir::Value value);

  /// The inputs that `evaluate` has read.
  std::set<size_t> fixedInputs;

private:
  mlir::LogicalResult importNode(const NodeDefinition &written, Scope &scope);
  Outputs importAs(const Resolution &resolution, Node &node);
  Outputs inlineFunction(const Function &function, Node &node);

  const Model &model;
  mlir::ai::Evaluator evaluator;
  int64_t depth = 0;
  int64_t nodeCount = 0;
};

} // namespace plait::onnx
