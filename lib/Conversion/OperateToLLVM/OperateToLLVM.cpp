#include "RowLoop.h"
#include "plait/Conversion/Passes.h"

namespace mlir::operate {

#define GEN_PASS_DEF_CONVERTOPERATETOLLVM
#include "plait/Conversion/Passes.h.inc"

FailureOr<Bindings> lowerPipeline(RunOp run, SymbolTable &functions,
                                  ModuleOp target, const Section &section) {
  const FailureOr<Pipeline> pipeline =
      Pipeline::parse(functions.lookup<func::FuncOp>(run.getPipeline()));
  if (failed(pipeline))
    return failure();

  Bindings bindings;
  Code code(target, run.getPipeline(), bindings,
            static_cast<plait::abi::PipelineFunction *>(nullptr));
  RowLoop loop(code, run, *pipeline, section);
  if (failed(loop.write()))
    return failure();
  bindings.sourceWidths = loop.sourceWidths();
  bindings.next = loop.nextSection();

  if (const std::optional<StringRef> name = run.getMerge()) {
    Code merge(target, *name, bindings,
               static_cast<plait::abi::MergeFunction *>(nullptr));
    writeMerge(merge, run.getResult().getType(),
               functions.lookup(*name)->getLoc());
    merge.finish();
  }
  return bindings;
}

namespace {

struct ConvertOperateToLLVM final
    : impl::ConvertOperateToLLVMBase<ConvertOperateToLLVM> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    OwningOpRef<ModuleOp> lowered = ModuleOp::create(module.getLoc());
    SymbolTable functions(module);
    for (PlanOp plan : module.getOps<PlanOp>())
      for (const RunOp run : runsOf(plan))
        if (failed(lowerPipeline(run, functions, *lowered)))
          return signalPassFailure();
    module.getBodyRegion().takeBody(lowered->getBodyRegion());
  }
};

} // namespace
} // namespace mlir::operate
