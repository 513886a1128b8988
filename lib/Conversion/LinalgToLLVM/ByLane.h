#pragma once

#include "Variance.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

/// The part of `kernel-vectorize-rows` for what vectors cannot do.
namespace mlir::kernel {

/// Whether the op works on strings that vary, or is a loop whose count does.
bool needsScalars(Operation *op, const Variance &variance);

/// Writes a loop that runs `op` for each lane of `mask`, or for all if that is
/// null. `values` has the counterparts of its operands, and gets its results'.
void writeByLane(ImplicitLocOpBuilder &b, Operation *op,
                 const Variance &variance, int64_t lanes, Value mask,
                 IRMapping &values);

} // namespace mlir::kernel
