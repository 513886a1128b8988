#include "plait/Conversion/TensorPasses.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Bufferization/Transforms/FuncBufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Linalg/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::kernel {

#define GEN_PASS_DEF_FUSEGENERICS
#include "plait/Conversion/TensorPasses.h.inc"

static bool shouldFuse(OpOperand *use) {
  // Each fusion copies the body so far, and a long one spills registers.
  constexpr size_t kLongestBody = 256;
  auto producer = use->get().getDefiningOp<linalg::GenericOp>();
  auto consumer = dyn_cast<linalg::GenericOp>(use->getOwner());
  return producer && consumer && producer->hasOneUse() &&
         producer->getBlock() == consumer->getBlock() &&
         consumer.getMatchingIndexingMap(use).isPermutation() &&
         llvm::hasNItemsOrLess(*producer.getBody(), kLongestBody) &&
         llvm::hasNItemsOrLess(*consumer.getBody(), kLongestBody);
}

namespace {

struct FuseGenerics final : impl::FuseGenericsBase<FuseGenerics> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    linalg::populateElementwiseOpsFusionPatterns(patterns, shouldFuse);
    // Only these ops: to the driver, an endless loop is dead code.
    SmallVector<Operation *> generics;
    getOperation().walk([&](linalg::GenericOp op) { generics.push_back(op); });
    std::ranges::reverse(generics);
    (void)applyOpPatternsGreedily(
        generics, std::move(patterns),
        GreedyRewriteConfig().setStrictness(
            GreedyRewriteStrictness::ExistingAndNewOps));
  }
};

} // namespace

void layOutColumns(Operation *function, ArrayRef<PassedTensor> tensors) {
  SmallVector<bool> spread;
  SmallVector<int64_t> positions{0};
  for (const auto [count, isSpread, isUsed] : tensors) {
    if (isUsed) {
      spread.push_back(isSpread);
      positions.push_back(positions.back());
    }
    positions.back() += isSpread ? count : 1;
  }
  Builder builder(function);
  function->setAttr(kSpread, builder.getDenseBoolArrayAttr(spread));
  function->setAttr(kColumns, builder.getDenseI64ArrayAttr(positions));
}

void registerKernelDialects(DialectRegistry &registry) {
  registry.insert<affine::AffineDialect, arith::ArithDialect,
                  bufferization::BufferizationDialect, cf::ControlFlowDialect,
                  func::FuncDialect, linalg::LinalgDialect, math::MathDialect,
                  memref::MemRefDialect, scf::SCFDialect, tensor::TensorDialect,
                  vector::VectorDialect>();
  arith::registerBufferizableOpInterfaceExternalModels(registry);
  bufferization::func_ext::registerBufferizableOpInterfaceExternalModels(
      registry);
  linalg::registerBufferizableOpInterfaceExternalModels(registry);
  scf::registerBufferizableOpInterfaceExternalModels(registry);
  tensor::registerBufferizableOpInterfaceExternalModels(registry);
}

// Nothing canonicalizes before the buffers are pinned: that would shuffle the
// values of a loop, which bufferization matches by position.
void buildLinalgToAffinePipeline(OpPassManager &passes, bool optimize) {
  using bufferization::LayoutMapOption;
  if (optimize)
    passes.addPass(createFuseGenerics());
  passes.addPass(bufferization::createOneShotBufferizePass(
      {.allowReturnAllocsFromLoops = true,
       .bufferizeFunctionBoundaries = true,
       .functionBoundaryTypeConversion = LayoutMapOption::IdentityLayoutMap,
       .unknownTypeConversion = LayoutMapOption::IdentityLayoutMap}));
  passes.addPass(createPinBuffers());
  passes.addPass(createConvertLinalgToAffineLoopsPass());
  passes.addPass(createCanonicalizerPass());
}

void buildAffineToLLVMPipeline(OpPassManager &passes, bool manyRows,
                               bool setsConstantsAside) {
  passes.addPass(createLowerAffinePass());
  if (manyRows)
    passes.addPass(createVectorizeRows());
  passes.addPass(createConvertKernelToLLVM({setsConstantsAside}));
}

} // namespace mlir::kernel
