#pragma once

#include "plait/Dialect/Sql/IR/Facts.h"
#include "plait/Support/Value.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace plait {
struct Function;

// NOLINTBEGIN(readability-identifier-naming): LLVM looks for this name.
llvm::hash_code hash_value(LogicalType type);
llvm::hash_code hash_value(const IntegerRange &range);
// NOLINTEND(readability-identifier-naming)
} // namespace plait

#include "plait/Dialect/Sql/IR/SqlEnums.h.inc"
#include "plait/Dialect/Sql/IR/SqlInterfaces.h.inc"
#include "plait/Dialect/Sql/IR/SqlOpsDialect.h.inc"
#define GET_TYPEDEF_CLASSES
#include "plait/Dialect/Sql/IR/SqlOpsTypes.h.inc"
#define GET_ATTRDEF_CLASSES
#include "plait/Dialect/Sql/IR/SqlAttributes.h.inc"

namespace mlir::sql {

inline plait::LogicalType logicalType(Type type) {
  return cast<ValueType>(type).getLogical();
}

SmallVector<plait::LogicalType> logicalTypes(ArrayRef<ColumnAttr> columns);

/// For verifiers: fails, with a diagnostic, unless the column has the type.
LogicalResult verifyColumnType(Operation *op, ColumnAttr column,
                               plait::TypeId type);

bool isExpressionRegion(Region &region);
bool isConditionRegion(Region &region);

} // namespace mlir::sql

#define GET_OP_CLASSES
#include "plait/Dialect/Sql/IR/SqlOps.h.inc"

namespace mlir::sql {

/// The predicate `p` for which `b p a` means `a predicate b`.
Predicate mirrored(Predicate predicate);

} // namespace mlir::sql
