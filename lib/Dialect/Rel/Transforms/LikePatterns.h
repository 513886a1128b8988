#pragma once

#include "ExpressionPool.h"

namespace mlir::rel {

/// A cheaper test that means the same as `call`, if that is a LIKE whose
/// constant pattern has no wildcard but `%`. Otherwise null.
Value specializeLike(sql::CallOp call, ExpressionPool &pool);

} // namespace mlir::rel
