#pragma once

#include "plait/Catalog/TableSet.h"
#include "plait/Dialect/Rel/IR/Rel.h"

#include "mlir/Pass/Pass.h"

namespace mlir::rel {

/// The discardable integer attribute in which the optimiser leaves its estimate
/// of each operator's rows.
inline constexpr llvm::StringLiteral kRowsAttrName = "rel.rows";

#define GEN_PASS_DECL
#include "plait/Dialect/Rel/Transforms/Passes.h.inc"

/// These sample `tables`, which must outlive the pass. Without them they
/// rely on the statistics in the IR.
std::unique_ptr<Pass> createUnnest(const plait::TableSet *tables);
std::unique_ptr<Pass> createOrderJoins(const plait::TableSet *tables);
std::unique_ptr<Pass> createAggregateEarly(const plait::TableSet *tables);

/// Adds all the passes, in order, to a manager of modules. `tables` may be
/// null.
void buildOptimizerPipeline(OpPassManager &manager,
                            const plait::TableSet *tables);

/// Registers each pass, and the pipeline as `rel-optimize`.
void registerRelPasses();

} // namespace mlir::rel
