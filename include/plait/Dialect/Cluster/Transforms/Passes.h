#pragma once

#include "plait/Dialect/Cluster/IR/Cluster.h"

#include "mlir/Pass/Pass.h"

namespace mlir::cluster {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "plait/Dialect/Cluster/Transforms/Passes.h.inc"

} // namespace mlir::cluster
