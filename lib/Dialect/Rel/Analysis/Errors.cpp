#include "plait/Dialect/Rel/Analysis/Errors.h"

#include "plait/Dialect/Rel/Analysis/RelationFacts.h"

namespace mlir::rel {

ErrorAnalysis::ErrorAnalysis(ArrayRef<Operation *> operators) {
  FactAnalysis facts;
  // Insertion keeps the first entry. A marker's type says all there is to know.
  for (Operation *op : operators)
    if (!isa<FilterOp, JoinOp, SortOp, LimitOp>(op))
      definitions.insert_range(facts.of(op->getResult(0)).columns);
}

bool ErrorAnalysis::mayRaise(Operation &op) const {
  if (op.getNumRegions() == 0)
    return false;
  sql::ExpressionFacts facts(definitions);
  return llvm::any_of(sql::yielded(op.getRegion(0)),
                      [&](Value value) { return facts.of(value).mayRaise; });
}

} // namespace mlir::rel
