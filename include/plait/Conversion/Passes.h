#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::operate {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "plait/Conversion/Passes.h.inc"

} // namespace mlir::operate
