#include "plait/Dialect/AI/IR/AI.h"
#include "plait/Dialect/AI/Transforms/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::ai {

#define GEN_PASS_DEF_FOLDBATCHNORM
#include "plait/Dialect/AI/Transforms/Passes.h.inc"

/// A norm with known statistics multiplies each channel by a constant and adds
/// another, which the filter and the bias can do.
template <typename T>
static void foldInto(Conv2DOp conv, BatchNormOp norm) {
  SmallVector<std::vector<double>> vectors;
  for (const Value operand : norm->getOperands().drop_front())
    if (const std::optional<Array> known = constantOf(operand))
      vectors.push_back(known->doubles());
  const std::optional<Array> filter = constantOf(conv.getFilter());
  const std::optional<Array> bias =
      conv.getBias() ? constantOf(conv.getBias()) : std::nullopt;
  if (vectors.size() != 4 || !filter || (conv.getBias() && !bias))
    return;

  std::vector<T> weights(filter->as<T>().begin(), filter->as<T>().end());
  std::vector<T> offsets;
  for (const auto [f, scale, offset, mean, variance] :
       llvm::enumerate(vectors[0], vectors[1], vectors[2], vectors[3])) {
    const double factor =
        scale / std::sqrt(variance + norm.getEpsilon().convertToFloat());
    if (!std::isfinite(factor))
      return;
    const size_t size = weights.size() / vectors[0].size();
    for (T &weight : MutableArrayRef(weights).slice(f * size, size))
      weight = static_cast<T>(weight * factor);
    offsets.push_back(static_cast<T>(
        ((bias ? bias->as<T>()[f] : 0) - mean) * factor + offset));
  }

  ImplicitLocOpBuilder b(conv.getLoc(), conv);
  const auto constant = [&](Value like, ArrayRef<T> elements) -> Value {
    return arith::ConstantOp::create(
        b, DenseElementsAttr::get(cast<ShapedType>(like.getType()), elements));
  };
  conv.getFilterMutable().assign(constant(conv.getFilter(), weights));
  conv.getBiasMutable().assign(constant(norm.getScale(), offsets));
  norm.replaceAllUsesWith(conv.getResult());
  norm.erase();
}

namespace {

struct FoldBatchNorm final : impl::FoldBatchNormBase<FoldBatchNorm> {
  void runOnOperation() override {
    getOperation().walk([](BatchNormOp norm) {
      auto conv = norm.getInput().getDefiningOp<Conv2DOp>();
      if (!conv || !conv->hasOneUse() || norm.getChannelAxis() != 3)
        return;
      if (norm.getType().getElementType().isF32())
        foldInto<float>(conv, norm);
      else
        foldInto<double>(conv, norm);
    });
  }
};

} // namespace
} // namespace mlir::ai
