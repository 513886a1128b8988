#pragma once

#include "plait/Catalog/UserFunction.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::ai {

/// Finds what a model makes of each element of each of its parameters.
///
/// It also rewrites the function so that an ignored element has no effect at
/// all: it can neither fail a check, nor turn a weight of zero into NaN.
std::vector<std::vector<plait::Reliance>> isolateIgnored(func::FuncOp function);

} // namespace mlir::ai
