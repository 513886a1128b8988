#include "plait/Dialect/AI/Transforms/Passes.h"

#include "mlir/Transforms/Passes.h"

void mlir::ai::buildSimplifyPipeline(OpPassManager &passes) {
  passes.addPass(createDropUnused());
  passes.addPass(createCanonicalizerPass());
}
