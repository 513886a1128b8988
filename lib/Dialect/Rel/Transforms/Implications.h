#pragma once

#include "ExpressionPool.h"

/// Conditions that follow from others, and can be tested earlier than those.
namespace mlir::rel {

/// Carries tests against literals across equalities: `a = b` and `a < 5` give
/// `b < 5`. None of the results can raise.
SmallVector<Value> impliedByEqualities(ArrayRef<Value> conditions,
                                       ExpressionPool &pool);

/// What an OR demands of the `chosen` conjuncts of its branches alone: `(a AND
/// x) OR (b AND y)` gives `a OR b`. Null if that is nothing, or if `condition`
/// is no OR.
Value impliedByBranches(Value condition, function_ref<bool(Value)> chosen,
                        ExpressionPool &pool);

} // namespace mlir::rel
