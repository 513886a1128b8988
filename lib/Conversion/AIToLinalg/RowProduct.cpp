#include "Lowering.h"
#include "plait/Conversion/TensorPasses.h"
#include "plait/Dialect/AI/Builder/Updates.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::ai {

bool hasLanes(Operation *op) {
  auto function = op->getParentOfType<FunctionOpInterface>();
  return function && function->hasAttr(kernel::kLanes);
}

/// Cuts `[k, n]` into `[blocks, k, width]`, padded with zeros.
static Tensor inBlocks(TensorBuilder &t, const Array &matrix, int64_t width) {
  const int64_t depth = matrix.type.shape[0];
  const int64_t columns = matrix.type.shape[1];
  const size_t size = sizeOf(matrix.type.element);
  const ArrayType type = {
      matrix.type.element,
      {llvm::divideCeilSigned(columns, width), depth, width}};
  std::vector<char> packed(type.bytes());
  for (int64_t first = 0; first < columns; first += width)
    for (const int64_t k : llvm::seq(depth))
      std::memcpy(&packed[(first * depth + k * width) * size],
                  static_cast<const char *>(matrix.data) +
                      (k * columns + first) * size,
                  std::min(width, columns - first) * size);
  return t.constant(Array{type, packed.data()});
}

// With a few registers of rows in each sum, this is the inner kernel of a fast
// matrix product: every element and weight that is loaded is used several
// times.
Tensor multiplyRow(TensorBuilder &t, MatmulOp op) {
  constexpr int64_t kMostSums = 6;
  const Tensor row = Tensor::of(op.getLhs());
  const std::optional<Array> matrix = constantOf(op.getRhs());
  if (!hasLanes(op) || !matrix || matrix->type.shape.size() != 2 ||
      matrix->type.count() == 0 || row.count() != row.shape().back())
    return {};
  const int64_t columns = matrix->type.shape[1];
  const int64_t blocks = llvm::divideCeilSigned(columns, kMostSums);
  const int64_t width = llvm::divideCeilSigned(columns, blocks);
  const Tensor weights = inBlocks(t, *matrix, width);

  const Tensor empty = {tensor::EmptyOp::create(t.b, blocks * width,
                                                op.getType().getElementType()),
                        row.element};
  const Tensor padded = update(t, empty, blocks, [&](Scalar block, Tensor all) {
    const auto addTerms = [&](Scalar k, ArrayRef<Scalar> sums) {
      Scalars position(row.rank(), 0);
      position.back() = k;
      const Scalar element = t.at(row, position);
      Scalars next;
      for (const auto [j, sum] : llvm::enumerate(sums))
        next.push_back(
            accumulateProduct(sum, element, t.at(weights, {block, k, j})));
      return next;
    };
    const Scalars zeros(width, t.number(0, row.element));
    for (const auto [j, sum] :
         llvm::enumerate(t.loop(row.count(), zeros, addTerms)))
      all = insert(t, all, block * width + j, sum);
    return all;
  });
  return t.generate(op.getType().getShape(),
                    [&](Position p) { return t.at(padded, p.back()); });
}

} // namespace mlir::ai
