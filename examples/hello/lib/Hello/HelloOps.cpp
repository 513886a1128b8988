#include "Hello/HelloOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;

#define GET_OP_CLASSES
#include "Hello/HelloOps.cpp.inc"

namespace hello {
namespace {
#include "Hello/HelloPatterns.cpp.inc"
} // namespace

LogicalResult PolynomialOp::verify() {
  const ShapedType type = getCoefficients().getType();
  if (type.getRank() != 1 || type.getNumElements() == 0)
    return emitOpError("takes a vector of at least one coefficient, not ")
           << type;
  return success();
}

void PolynomialOp::getCanonicalizationPatterns(RewritePatternSet &results,
                                               MLIRContext *context) {
  results.add<FoldDegreeZero>(context);
}

} // namespace hello
