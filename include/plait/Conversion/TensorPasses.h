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

/// Attributes of a function: the lanes that it wants, and `layOutColumns`'s.
constexpr StringLiteral kLanes = "kernel.lanes";
constexpr StringLiteral kSpread = "kernel.spread";
constexpr StringLiteral kColumns = "kernel.columns";

/// A tensor that a kernel's caller has columns for; see Catalog/KernelAbi.h.
struct PassedTensor {
  int64_t count = 1;
  bool isSpread = false;
  /// Whether the function has it as a parameter or a result.
  bool isUsed = true;
};

/// Records where each parameter and result lies, and last the constants.
void layOutColumns(Operation *function, ArrayRef<PassedTensor> tensors);

/// Adds the upstream dialects that these passes use, with their interfaces.
void registerKernelDialects(DialectRegistry &registry);

/// From tensor functions to row functions of affine loops.
void buildLinalgToAffinePipeline(OpPassManager &passes, bool optimize);
/// From there to a kernel. With `manyRows`, a SIMD lane may be a row.
void buildAffineToLLVMPipeline(OpPassManager &passes, bool manyRows,
                               bool setsConstantsAside = false);

/// What the caller of a kernel must know. Its module's attributes hold it.
struct KernelInfo {
  static KernelInfo of(Operation *module);
  void attachTo(Operation *module) const;

  int64_t scratchBytes = 0;
  /// In the order of their numbers. The name of each is its message.
  SmallVector<NameLoc> errors;
  /// The bytes that were set aside, if any.
  StringAttr constants;
};

} // namespace mlir::kernel
