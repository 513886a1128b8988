#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::operate {

/// On a `rel` operator, asks for an `operate.countRows` with that counter.
inline constexpr llvm::StringLiteral kCounterAttrName = "operate.counter";

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "plait/Conversion/Passes.h.inc"

} // namespace mlir::operate
