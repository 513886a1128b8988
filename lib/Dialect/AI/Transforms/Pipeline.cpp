#include "plait/Dialect/AI/Transforms/Passes.h"

#include "mlir/Transforms/Passes.h"

void mlir::ai::buildSimplifyPipeline(OpPassManager &passes) {
  passes.addPass(createDropUnused());
  passes.addPass(createFoldConstants());
  passes.addPass(createSinkTransposes());
  passes.addPass(createDropUnused());
  passes.addPass(createFoldBatchNorm());
  passes.addPass(createCanonicalizerPass());
}
