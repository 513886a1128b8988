#pragma once

#include "plait/Dialect/Rel/IR/Rel.h"

namespace mlir::rel {

/// Whether it is certain that no left row of `join` pairs with two right rows.
bool hasAtMostOnePartner(JoinOp join);

} // namespace mlir::rel
