#pragma once

#include "plait/Dialect/Sql/IR/Expressions.h"

#include "plait/Dialect/Rel/IR/RelEnums.h.inc"
#include "plait/Dialect/Rel/IR/RelInterfaces.h.inc"
#include "plait/Dialect/Rel/IR/RelOpsDialect.h.inc"
#define GET_TYPEDEF_CLASSES
#include "plait/Dialect/Rel/IR/RelOpsTypes.h.inc"
#define GET_ATTRDEF_CLASSES
#include "plait/Dialect/Rel/IR/RelAttributes.h.inc"
#define GET_OP_CLASSES
#include "plait/Dialect/Rel/IR/RelOps.h.inc"

namespace mlir::rel {

/// The columns of a relation.
sql::ColumnSet columnsOf(Value relation);

} // namespace mlir::rel
