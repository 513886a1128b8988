#pragma once

#include "plait/Catalog/Aggregate.h"
#include "plait/Dialect/Sql/IR/Expressions.h"

#include "mlir/IR/SymbolTable.h"

#include "plait/Dialect/Operate/IR/OperateEnums.h.inc"
#include "plait/Dialect/Operate/IR/OperateOpsDialect.h.inc"
#define GET_ATTRDEF_CLASSES
#include "plait/Dialect/Operate/IR/OperateAttributes.h.inc"
#define GET_TYPEDEF_CLASSES
#include "plait/Dialect/Operate/IR/OperateOpsTypes.h.inc"
#define GET_OP_CLASSES
#include "plait/Dialect/Operate/IR/OperateOps.h.inc"

namespace mlir::operate {

/// The schema of a state's type; null for any other type.
SchemaAttr schemaOf(Type state);

/// Every run of a plan, those within rounds too, in order.
SmallVector<RunOp> runsOf(PlanOp plan);

} // namespace mlir::operate
