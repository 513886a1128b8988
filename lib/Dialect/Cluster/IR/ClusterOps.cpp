#include "plait/Dialect/Cluster/IR/Cluster.h"

using namespace mlir;
using namespace mlir::cluster;

#include "plait/Dialect/Cluster/IR/ClusterOpsDialect.cpp.inc"
#define GET_OP_CLASSES
#include "plait/Dialect/Cluster/IR/ClusterOps.cpp.inc"

void ClusterDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "plait/Dialect/Cluster/IR/ClusterOps.cpp.inc"
      >();
}

LogicalResult FragmentOp::verifyRegions() {
  if (!llvm::hasSingleElement(*getBody()) ||
      !isa<rel::QueryOp>(getBody()->front()))
    return emitOpError() << "must hold exactly one rel.query";
  if (getClient() && getParts() != 1)
    return emitOpError() << "runs on the client, and so must have one part";
  if (!getKeys())
    return getBuckets() == 1 ? success()
                             : emitOpError() << "has buckets but no keys";
  for (const sql::ColumnAttr key : getKeysAttr())
    if (!llvm::is_contained(getQuery().getOutput().getColumns(), key))
      return emitOpError() << "hashes " << key << ", which it does not give";
  return success();
}
