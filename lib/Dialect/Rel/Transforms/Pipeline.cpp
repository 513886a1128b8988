#include "plait/Dialect/Rel/Transforms/Passes.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

namespace mlir::rel {
namespace {

#define GEN_PASS_REGISTRATION
#include "plait/Dialect/Rel/Transforms/Passes.h.inc"

void addSimplification(OpPassManager &passes, bool intoShared) {
  passes.addPass(createSimplifyJoins());
  passes.addPass(createSimplifyExpressions());
  passes.addPass(createPushConditions({intoShared}));
  passes.addPass(createPruneColumns());
}

} // namespace

void buildOptimizerPipeline(OpPassManager &manager,
                            const plait::TableSet *tables) {
  OpPassManager &passes = manager.nest<QueryOp>();
  // Scans arrive with every field, and each would cost time in every pass.
  passes.addPass(createPruneColumns());
  passes.addPass(createRemoveRenames());
  addSimplification(passes, /*intoShared=*/true);
  passes.addPass(createUnnest(tables));
  passes.addPass(createExpandDistinct());
  addSimplification(passes, /*intoShared=*/false);
  passes.addPass(createRemoveRenames());
  passes.addPass(createDeferMaps());
  passes.addPass(createOrderJoins(tables));
  passes.addPass(createAggregateEarly(tables));
  passes.addPass(createGroupByCodes());
  passes.addPass(createPruneColumns());
}

void registerRelPasses() {
  registerRelOptimizerPasses();
  PassPipelineRegistration<>(
      "rel-optimize", "Runs every pass of the query optimiser",
      [](OpPassManager &manager) { buildOptimizerPipeline(manager, nullptr); });
}

} // namespace mlir::rel
