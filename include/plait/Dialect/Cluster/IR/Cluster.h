#pragma once

#include "plait/Dialect/Rel/IR/Rel.h"

#include "plait/Dialect/Cluster/IR/ClusterOpsDialect.h.inc"
#define GET_OP_CLASSES
#include "plait/Dialect/Cluster/IR/ClusterOps.h.inc"

namespace mlir::cluster {

/// Marks a scan that reads only its part's share.
inline constexpr llvm::StringLiteral kSplitAttrName = "cluster.split";

inline bool isSplit(rel::ScanOp scan) {
  return scan->getDiscardableAttr(kSplitAttrName) != nullptr;
}

} // namespace mlir::cluster
