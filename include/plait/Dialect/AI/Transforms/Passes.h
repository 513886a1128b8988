#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::ai {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "plait/Dialect/AI/Transforms/Passes.h.inc"

/// What every imported model goes through, wherever it is to run. An input that
/// the model ignores is then a parameter without uses.
void buildSimplifyPipeline(OpPassManager &passes);

} // namespace mlir::ai
