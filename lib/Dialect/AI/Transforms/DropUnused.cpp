#include "plait/Dialect/AI/Transforms/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::ai {

#define GEN_PASS_DEF_DROPUNUSED
#include "plait/Dialect/AI/Transforms/Passes.h.inc"

namespace {

struct DropUnused final : impl::DropUnusedBase<DropUnused> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>())
      for (Block &block : function)
        for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
          if (op.getNumResults() > 0 && op.use_empty() &&
              !isa<CallOpInterface>(op))
            op.erase();
  }
};

} // namespace
} // namespace mlir::ai
