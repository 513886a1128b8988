#include "plait/Dialect/AI/IR/AI.h"

#include "mlir/IR/TypeUtilities.h"

namespace mlir::ai {

static LogicalResult verifyLengths(TreeEnsembleOp op) {
  const auto same = [&](StringRef name, int64_t found, StringRef other,
                        size_t wanted) -> LogicalResult {
    if (std::cmp_equal(found, wanted))
      return success();
    return op.emitOpError() << "has " << found << " '" << name << "' for "
                            << wanted << " '" << other << "'";
  };
  const size_t branches = op.getFeatures().size();
  const size_t weights = op.getLeaves().size();
  return success(
      succeeded(
          same("tests", op.getTestsAttr().size(), "features", branches)) &&
      succeeded(same("thresholds", op.getThresholds().size(), "features",
                     branches)) &&
      succeeded(same("nan_passes", op.getNanPassesAttr().size(), "features",
                     branches)) &&
      succeeded(
          same("if_true", op.getIfTrueAttr().size(), "features", branches)) &&
      succeeded(
          same("if_false", op.getIfFalseAttr().size(), "features", branches)) &&
      succeeded(
          same("targets", op.getTargetsAttr().size(), "leaves", weights)) &&
      succeeded(same("weights", op.getWeights().size(), "leaves", weights)));
}

template <typename T>
static LogicalResult verifyRange(TreeEnsembleOp op, StringRef name,
                                 ArrayRef<T> values, int64_t first,
                                 int64_t end) {
  for (const int64_t value : values)
    if (value < first || value >= end)
      return op.emitOpError()
             << "has " << value << " among its '" << name
             << "', which must lie in [" << first << ", " << end << ")";
  return success();
}

LogicalResult TreeEnsembleOp::verify() {
  const ArrayRef<int64_t> input = shapeOf(getInput());
  const ArrayRef<int64_t> result = shapeOf(getResult());
  if (input[0] != result[0])
    return emitOpError() << "gives " << result[0] << " rows for " << input[0];
  if (!llvm::is_contained({"sum", "min", "max"}, getAggregate()))
    return emitOpError("attribute 'aggregate' must be sum, min or max");
  const Type number = getElementTypeOrSelf(getInput());
  for (const auto &[name, values] :
       {std::pair("thresholds", getThresholds()), {"weights", getWeights()}})
    if (values.getElementType() != number)
      return emitOpError() << "attribute '" << name << "' must hold " << number
                           << ", as the input does";
  if (failed(verifyLengths(*this)))
    return failure();

  // No more leaves than this can be reached.
  const int64_t branches = std::ssize(getFeatures());
  const int64_t leaves = 2 * branches + std::ssize(getRoots());
  if (failed(verifyRange(*this, "features", getFeatures(), 0, input[1])) ||
      failed(verifyRange(*this, "targets", getTargets(), 0, result[1])) ||
      failed(verifyRange(*this, "tests", getTests(), 0, Unequal + 1)) ||
      failed(verifyRange(*this, "leaves", getLeaves(), 0, leaves)) ||
      failed(verifyRange(*this, "roots", getRoots(), -leaves, branches)) ||
      failed(verifyRange(*this, "if_true", getIfTrue(), -leaves, branches)) ||
      failed(verifyRange(*this, "if_false", getIfFalse(), -leaves, branches)))
    return failure();
  for (const ArrayRef<int32_t> children : {getIfTrue(), getIfFalse()})
    for (const auto [branch, child] : llvm::enumerate(children))
      if (child >= 0 && std::cmp_less_equal(child, branch))
        return emitOpError() << "leads from branch " << branch << " to "
                             << child << ", which is not a later one";
  return success();
}

LogicalResult FillMissingOp::verify() {
  const ArrayRef<int64_t> shape = shapeOf(getInput());
  if (shape.empty() || shape.back() != shapeOf(getFills())[0])
    return emitOpError("must have a fill for each place on the last axis");
  return success();
}

} // namespace mlir::ai
