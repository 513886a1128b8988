#pragma once

#include "KeptQuery.h"
#include "plait/Conversion/OperateToLLVM.h"
#include "plait/Dialect/Operate/IR/Pipeline.h"
#include "plait/Runtime/Plan.h"

namespace plait::engine {

/// A pipeline's machine code.
struct PipelineCode {
  mlir::operate::Bindings bindings;
  abi::PipelineFunction *function = nullptr;
  abi::MergeFunction *merge = nullptr;
  std::shared_ptr<const void> owner;
};

inline mlir::operate::PlanOp planOf(mlir::ModuleOp module) {
  return *module.getOps<mlir::operate::PlanOp>().begin();
}

/// Describes an `operate.plan` to the runtime, which knows no IR. `code` has an
/// entry for each `operate.run`.
runtime::Plan assemblePlan(const std::shared_ptr<KeptQuery> &kept,
                           llvm::ArrayRef<PipelineCode> code);

} // namespace plait::engine
