#include "Implications.h"

#include "llvm/ADT/EquivalenceClasses.h"

using namespace mlir;
using namespace mlir::rel;
using namespace mlir::sql;

SmallVector<Value> rel::impliedByEqualities(ArrayRef<Value> conditions,
                                            ExpressionPool &pool) {
  if (llvm::none_of(conditions, testedColumn))
    return {};
  llvm::EquivalenceClasses<Value> equal;
  for (const Value condition : conditions)
    if (CompareOp op = asEquality(condition))
      if (asColumn(op.getLhs()) && asColumn(op.getRhs()) &&
          op.getLhs().getType() == op.getRhs().getType())
        equal.unionSets(op.getLhs(), op.getRhs());

  // A test is copied to each column of a class, so one visit to it is enough.
  Conditions implied;
  for (const Value condition : conditions) {
    if (!testedColumn(condition) || implied.contains(condition))
      continue;
    SmallVector<Value> operands = condition.getDefiningOp()->getOperands();
    for (auto member = equal.findLeader(operands[0]);
         member != equal.member_end(); ++member) {
      operands[0] = *member;
      implied.insert(pool.withOperands(condition, operands));
    }
  }
  return implied.takeVector();
}

Value rel::impliedByBranches(Value condition, function_ref<bool(Value)> chosen,
                             ExpressionPool &pool) {
  auto disjunction = condition.getDefiningOp<OrOp>();
  if (!disjunction)
    return {};
  SmallVector<Value> branches;
  for (const Value input : disjunction.getInputs()) {
    Conditions conjuncts;
    addConjuncts(input, conjuncts);
    conjuncts.remove_if(std::not_fn(chosen));
    if (conjuncts.empty())
      return {};
    branches.push_back(pool.allOf(input.getLoc(), conjuncts.getArrayRef()));
  }
  return pool.anyOf(condition.getLoc(), branches);
}
