#include "Operators.h"
#include "plait/Dialect/AI/Builder/Updates.h"

#include "mlir/Dialect/Math/IR/Math.h"

namespace plait::onnx {

namespace ai = mlir::ai;
namespace math = mlir::math;

using Term = Scalar (*)(const Scalar &);

static Scalar itself(const Scalar &x) { return x; }
static Scalar square(const Scalar &x) { return x * x; }

/// Takes integers through a double.
template <typename Op>
static Scalar real(const Scalar &x) {
  return x.to(isFloat(x.element) ? x.element : Element::Float64)
      .apply<Op>()
      .to(x.element);
}

static Tensor sumOf(Node &n, const Tensor &x, ArrayRef<int64_t> axes,
                    Term term = itself) {
  return n.reduce(x, axes, 0, [&](Scalar sum, Scalar e) {
    return accumulate(sum, term(e));
  });
}

static auto summing(Term term, Term finish = itself) {
  return reduction([=](Node &n, const Tensor &x, const Integers &axes) {
    return n.map(sumOf(n, x, axes, term), finish);
  });
}

/// Takes out the largest element, unless that is infinite, so that no power
/// overflows.
static Tensor logSumExp(Node &n, const Tensor &given, const Integers &axes) {
  const Tensor x =
      isFloat(given.element) ? given : n.convert(given, Element::Float64);
  const Tensor shift = n.map(
      n.reduce(x, axes, ai::lowest(x.element), ai::maximum), [](Scalar e) {
        return select(absolute(e) < ai::highest(e.element), e, 0);
      });
  const Tensor sums =
      sumOf(n, n.map(x, shift, std::minus<>()), axes, real<math::ExpOp>);
  return n.map(sums, shift, [&](Scalar sum, Scalar e) {
    return (sum.apply<math::LogOp>() + e).to(given.element);
  });
}

template <bool isProduct>
static Outputs cumulate(Node &n) {
  const Tensor x = n.input(0);
  PLAIT_TRY(given, n.constantInteger(1));
  PLAIT_TRY(axis, n.axis(given, x.rank()));
  const bool reverses = n.getFlag("reverse");
  const bool excludes = n.getFlag("exclusive");
  const int neutral = isProduct ? 1 : 0;
  const auto step = [&](Position p, const Tensor &soFar) {
    Scalars here(p);
    here[axis] = reverses ? x.dim(axis) - 1 - p[axis] : p[axis];
    Scalars before = here;
    before[axis] = here[axis] + (reverses ? 1 : -1);
    const Scalar total = atOr(n, soFar, before, neutral);
    const Scalar next = excludes ? atOr(n, x, before, neutral) : n.at(x, here);
    return insert(n, soFar, here, isProduct ? total * next : total + next);
  };
  return updateOver(n, n.fill(x.type(), 0), x.shape(), step);
}

/// `scores` are logarithms of probabilities, as `[batch, classes, ...]`.
static Outputs likelihoodLoss(Node &n, const Tensor &scores) {
  enum : uint8_t { Mean, Sum, None };
  PLAIT_TRY(mode, n.getChoice("reduction", {"mean", "sum", "none"}));
  Shape shape = scores.shape();
  shape.erase(shape.begin() + 1);
  if (failed(n.expectShapes({{1, shape}, {2, {scores.dim(1)}}})))
    return mlir::failure();
  const Tensor labels = n.convert(n.input(1), Element::Int64);
  const Tensor weights =
      n.hasInput(2) ? n.input(2) : n.fill({scores.element, {scores.dim(1)}}, 1);
  // An element for each label, made of its weight and its score.
  const auto byLabel = [&](auto compute) {
    return n.generate(shape, [&](Position p) {
      const Scalar label = n.at(labels, p);
      const Scalar counts =
          (label != n.getInt("ignore_index")) | !n.hasAttribute("ignore_index");
      Scalars source(p);
      source.insert(source.begin() + 1,
                    n.checkedIndex(select(counts, label, 0).to(Element::UInt64),
                                   scores.dim(1)));
      return select(counts,
                    compute(n.at(weights, source[1]), n.at(scores, source)), 0);
    });
  };
  const auto total = [&](const Tensor &x) {
    return n.reshape(sumOf(n, x, firstAxes(x.rank())), {});
  };
  const Tensor losses = byLabel([](Scalar w, Scalar e) { return -w * e; });
  if (mode != Mean)
    return mode == Sum ? total(losses) : losses;
  return n.map(total(losses),
               total(byLabel([](Scalar w, Scalar) { return w; })),
               std::divides<>());
}

template <bool takesSoftmax>
static Outputs loss(Node &n) {
  if (failed(n.expectRank(0, 2, model::kMostAxes)))
    return mlir::failure();
  const Tensor scores =
      takesSoftmax ? logSoftmax(n, n.input(0), 1) : n.input(0);
  Outputs outputs = likelihoodLoss(n, scores);
  if (outputs.tensors)
    outputs.tensors->push_back(scores);
  return outputs;
}

Operators sumOperators() {
  return {
      {"ReduceL1", summing(absolute)},
      {"ReduceL2", summing(square, real<math::SqrtOp>)},
      {"ReduceSumSquare", summing(square)},
      {"ReduceLogSum", summing(itself, real<math::LogOp>)},
      {"ReduceLogSumExp", reduction(logSumExp)},
      {"CumSum", cumulate<false>},
      {"CumProd", cumulate<true>},
      {"NegativeLogLikelihoodLoss", loss<false>},
      {"SoftmaxCrossEntropyLoss", loss<true>},
  };
}

} // namespace plait::onnx
