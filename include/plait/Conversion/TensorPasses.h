#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

/// From functions of tensors to kernels. Only the first pass knows of Toy.
namespace mlir::kernel {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "plait/Conversion/TensorPasses.h.inc"

/// Marks a parameter of a `toy.func` whose elements arrive in a narrower type.
constexpr StringLiteral kStoredAs = "toy.stored_as";

/// Adds the upstream dialects that these passes use, with their interfaces.
void registerKernelDialects(DialectRegistry &registry);

/// From tensor functions to row functions of affine loops.
void buildLinalgToAffinePipeline(OpPassManager &passes, bool optimize);
/// From there to a kernel. With `manyRows`, a SIMD lane may be a row.
void buildAffineToLLVMPipeline(OpPassManager &passes, bool manyRows);

/// What the caller of a kernel must know. Its module's attributes hold it.
struct KernelInfo {
  static KernelInfo of(Operation *module);
  void attachTo(Operation *module) const;

  int64_t scratchBytes = 0;
  /// In the order of their numbers. The name of each is its message.
  SmallVector<NameLoc> errors;
};

} // namespace mlir::kernel
