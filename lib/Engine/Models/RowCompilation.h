#pragma once

#include "../Functions/KernelCompilation.h"
#include "plait/Catalog/UserFunction.h"
#include "plait/Frontend/Onnx/Import.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace plait::engine {

/// The SQL type that holds each such element.
LogicalType sqlTypeOf(model::Element element);

/// Takes a model whose first dimension is the row down the path of Toy's
/// kernels.
class RowCompilation final : public KernelCompilation {
public:
  /// Goes as far as the `ai` dialect. Takes the shape of each input.
  RowCompilation(onnx::ModelPtr source, const std::string &name,
                 const std::vector<model::Shape> &shapes,
                 std::optional<std::vector<size_t>> outputs = {});

  mlir::func::FuncOp function();

  /// See `ai::isolateIgnored`.
  std::vector<std::vector<Reliance>> isolateIgnored();
  /// Gives the function the parameters and results of a `sql.invoke`. `isRead`
  /// has a flag for each of the `row`'s outputs, of which it computes those
  /// set.
  void adaptToQuery(const RowModel &row, std::span<const ModelArgument> passed,
                    const std::vector<bool> &isRead);
  /// Asks for a SIMD lane to each row, if the model is small enough.
  bool requestLanes();
  Expected<KernelPtr> compile();

  onnx::ImportedModel imported;

private:
  mlir::ModuleOp module() override { return *imported.module; }
  std::string describe(const std::string &message,
                       mlir::Location loc) const override;

  onnx::ModelPtr model;
};

} // namespace plait::engine
