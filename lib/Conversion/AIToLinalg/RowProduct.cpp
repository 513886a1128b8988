#include "Lowering.h"
#include "plait/Conversion/TensorPasses.h"
#include "plait/Dialect/AI/Builder/Updates.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/RegionUtils.h"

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

/// The `linalg.generic` that alone takes `product`, if it is light enough to
/// run on each sum as that is finished, as a bias or a ReLU is.
static linalg::GenericOp nextStep(Value product) {
  auto step = product.hasOneUse()
                  ? dyn_cast<linalg::GenericOp>(*product.user_begin())
                  : nullptr;
  if (!step || step->getBlock() != product.getParentBlock() ||
      step.getResultTypes() != TypeRange(product.getType()) ||
      step.getNumReductionLoops() > 0 ||
      !step.isDpsInput(&*product.use_begin()) ||
      !step.getMatchingIndexingMap(&*product.use_begin()).isIdentity() ||
      !step.getIndexingMapsArray().back().isIdentity() ||
      step.payloadUsesValueFromOperand(step.getDpsInitOperand(0)))
    return nullptr;
  const auto isKnown = [&](Value value) {
    return value == product || matchPattern(value, m_Constant());
  };
  SetVector<Value> read(llvm::from_range, step.getInputs());
  getUsedValuesDefinedAbove(step.getRegion(), read);
  const bool isLight =
      llvm::all_of(step.getBody()->without_terminator(), [](Operation &op) {
        return isa<arith::ArithDialect>(op.getDialect());
      });
  return isLight && llvm::all_of(read, isKnown) ? step : nullptr;
}

/// What `step` makes of the element `sum` of `product`.
static Scalar applyStep(TensorBuilder &t, linalg::GenericOp step, Value product,
                        Position position, const Scalar &sum) {
  IRMapping values;
  for (OpOperand *input : step.getDpsInputOperands()) {
    Scalars own;
    for (const AffineExpr axis :
         step.getMatchingIndexingMap(input).getResults())
      own.push_back(isa<AffineDimExpr>(axis)
                        ? position[cast<AffineDimExpr>(axis).getPosition()]
                        : 0);
    values.map(step.getMatchingBlockArgument(input),
               input->get() == product
                   ? sum.value
                   : t.at(Tensor::of(input->get()), own).value);
  }
  for (Operation &op : step.getBody()->without_terminator())
    t.b.clone(op, values);
  return {t.b, values.lookupOrDefault(step.getBody()->back().getOperand(0)),
          sum.element};
}

// With a few registers of rows in each sum, this is the inner kernel of a fast
// matrix product: each element and weight that is loaded is used several times.
static void multiplyRow(MatmulOp op) {
  constexpr int64_t kMostSums = 6;
  const Tensor row = Tensor::of(op.getLhs());
  const std::optional<Array> matrix = constantOf(op.getRhs());
  if (!matrix || matrix->type.shape.size() != 2 || matrix->type.count() == 0 ||
      row.count() != row.shape().back())
    return;
  SmallVector<Value> chain = {op};
  while (linalg::GenericOp step = nextStep(chain.back()))
    chain.push_back(step.getResult(0));
  TensorBuilder t(op.getLoc(), OpBuilder(chain.back().getDefiningOp()));
  const int64_t columns = matrix->type.shape[1];
  const int64_t width = std::min(columns, kMostSums);
  const Tensor weights = inBlocks(t, *matrix, width);
  const auto place = [&](const Scalar &last) {
    Scalars position(row.rank(), 0);
    position.back() = last;
    return position;
  };

  const auto addBlock = [&](Tensor all, const Scalar &block, int64_t count) {
    const auto addTerms = [&](Scalar k, ArrayRef<Scalar> sums) {
      const Scalar element = t.at(row, place(k));
      Scalars next;
      for (const auto [j, sum] : llvm::enumerate(sums))
        next.push_back(
            accumulateProduct(sum, element, t.at(weights, {block, k, j})));
      return next;
    };
    Scalars sums =
        t.loop(row.count(), Scalars(count, t.number(0, row.element)), addTerms);
    for (auto [j, sum] : llvm::enumerate(sums)) {
      const Scalars position = place(block * width + j);
      for (const auto [input, output] :
           llvm::zip(chain, llvm::drop_begin(chain)))
        sum = applyStep(t, output.getDefiningOp<linalg::GenericOp>(), input,
                        position, sum);
      all = insert(t, all, position, sum);
    }
    return all;
  };
  const Tensor empty = {
      tensor::EmptyOp::create(t.b, op.getType(), ValueRange()), row.element};
  Tensor result =
      update(t, empty, columns / width, [&](Scalar block, Tensor all) {
        return addBlock(std::move(all), block, width);
      });
  if (columns % width > 0)
    result = addBlock(result, t.number(columns / width), columns % width);
  chain.back().replaceAllUsesWith(result.value);
  for (const Value replaced : llvm::reverse(chain))
    replaced.getDefiningOp()->erase();
}

void multiplyRows(ModuleOp module) {
  SmallVector<MatmulOp> products;
  module.walk([&](MatmulOp op) {
    if (hasLanes(op))
      products.push_back(op);
  });
  llvm::for_each(products, multiplyRow);
}

} // namespace mlir::ai
