#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace hello {

// createLowerToAffine, createLowerToLLVM and registerHelloPasses.
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Hello/HelloPasses.h.inc"

} // namespace hello
