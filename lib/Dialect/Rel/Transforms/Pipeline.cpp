#include "plait/Dialect/Rel/Transforms/Passes.h"

namespace mlir::rel {

void buildOptimizerPipeline(OpPassManager &, const plait::TableSet *) {}

void registerRelPasses() {}

} // namespace mlir::rel
