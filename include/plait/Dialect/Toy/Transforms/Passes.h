#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::toy {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "plait/Dialect/Toy/Transforms/Passes.h.inc"

} // namespace mlir::toy
