#pragma once

#include "PlanAssembler.h"
#include "plait/Frontend/Sql/Frontend.h"

#include "llvm/ADT/BitVector.h"

namespace plait::engine {

/// A bound query, taken apart into its constants and all the rest.
struct QueryShape {
  explicit QueryShape(const frontend::BoundQuery &query);

  /// Equal for queries of one context that differ only in `constants`.
  std::vector<uintptr_t> words;
  std::vector<mlir::sql::ConstantOp> constants;
};

/// What the runs of one statement with different parameters share.
///
/// The binder always sees the parameters' values, so a run means what it would
/// with literals. Where two runs then differ only in some constants, those
/// become `sql.parameter`s, and the code compiled for that serves further runs.
class PlanFamily {
public:
  /// The plan for a query, if the code that was kept can serve it.
  std::optional<runtime::Plan> planFor(const QueryShape &shape);

  /// Readies a query for compiling, by turning the constants that have been
  /// seen to vary into parameters, unless its plan might suffer much.
  void generalize(frontend::BoundQuery &query, const QueryShape &shape);
  /// Takes that query once it is compiled.
  void keep(std::shared_ptr<KeptQuery> query, std::vector<PipelineCode> code);

private:
  llvm::BitVector differences(const QueryShape &shape) const;

  std::vector<uintptr_t> words;
  std::vector<mlir::sql::LiteralAttr> values;
  /// Which of the constants are parameters.
  llvm::BitVector open;
  std::shared_ptr<KeptQuery> compiled;
  std::vector<PipelineCode> code;
  std::vector<mlir::sql::ParameterOp> parameters;
};

} // namespace plait::engine
