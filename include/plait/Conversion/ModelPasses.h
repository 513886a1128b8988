#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

/// From the `ai` dialect to tensor functions, and to programs of steps.
namespace mlir::ai {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "plait/Conversion/ModelPasses.h.inc"

/// Attributes of a step: roughly how many ops it runs, and into how many parts
/// they divide.
constexpr StringLiteral kWork = "ai.work";
constexpr StringLiteral kExtent = "ai.extent";

} // namespace mlir::ai
