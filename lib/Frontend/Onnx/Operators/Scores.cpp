#include "Tabular.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/StringExtras.h"

#include <numbers>

namespace plait::onnx {

namespace math = mlir::math;

FailureOr<Transform> transformOf(Node &n) {
  PLAIT_TRY(choice,
            n.getChoice("post_transform", {"NONE", "SOFTMAX", "LOGISTIC",
                                           "SOFTMAX_ZERO", "PROBIT"}));
  return static_cast<Transform>(choice);
}

/// By Winitzki's approximation of the inverse error function, which ONNX's own
/// reference uses.
static Scalar probit(const Scalar &p) {
  constexpr double kA = 0.147;
  const Scalar x = 2 * p - 1;
  const Scalar log = ((1 - x) * (1 + x)).apply<math::LogOp>();
  const Scalar middle = 2 / (std::numbers::pi * kA) + log / 2;
  const Scalar root = (middle * middle - log / kA).apply<math::SqrtOp>();
  const Scalar size = (2 * (root - middle)).apply<math::SqrtOp>();
  return select(x < 0, -size, size);
}

/// A softmax in which a score of zero stays zero.
static Tensor softmaxZero(Node &n, const Tensor &scores) {
  constexpr double kZero = 1e-7;
  const Tensor most =
      n.reduce(scores, 1, mlir::ai::lowest(scores.element), mlir::ai::maximum);
  const Tensor powers = n.map(scores, most, [&](Scalar e, Scalar top) {
    return select(absolute(e) > kZero, (e - top).apply<math::ExpOp>(), 0);
  });
  return n.map(powers, n.reduce(powers, 1, 0, mlir::ai::accumulate),
               std::divides<>());
}

Tensor transform(Node &n, const Tensor &scores, Transform how) {
  switch (how) {
  case Transform::Softmax:
    return softmax(n, scores, 1);
  case Transform::Logistic:
    return n.map(scores, sigmoid);
  case Transform::SoftmaxZero:
    return softmaxZero(n, scores);
  case Transform::Probit:
    return n.map(scores, probit);
  case Transform::None:
    break;
  }
  return scores;
}

FailureOr<Tensor> featuresOf(Node &n, Element element) {
  if (failed(n.expectRank(0, 1, 2)))
    return mlir::failure();
  const Tensor x = n.convert(n.input(0), element);
  return x.rank() == 2 ? x : n.reshape(x, {1, x.count()});
}

FailureOr<Array> oneOf(Node &n, ArrayRef<StringRef> names) {
  std::vector<Array> found;
  for (const StringRef name : names)
    if (const Array *array = n.getArray(name); array && array->type.count() > 0)
      found.push_back(*array);
  if (found.size() != 1)
    return n.error() << "it must have exactly one of "
                     << llvm::join(names, ", ");
  found[0].type.shape = {found[0].type.count()};
  return found[0];
}

Tensor constantOf(Node &n, ArrayRef<double> numbers, const ArrayType &type) {
  if (type.element == Element::Float64)
    return n.constant(Array{type, numbers.data()});
  const std::vector<float> singles(numbers.begin(), numbers.end());
  return n.constant(Array{type, singles.data()});
}

Tensor tableOf(Node &n, StringRef name, const ArrayType &type) {
  const std::vector<double> numbers = n.getFloats(name);
  if (model::isWithinLimits(type.shape) && std::ssize(numbers) == type.count())
    return constantOf(n, numbers, type);
  n.error() << name << " has " << numbers.size()
            << " numbers, which do not fill " << model::spell(type.shape);
  return n.fill(type, 0);
}

Tensor labelsAt(Node &n, const Array &labels, const Tensor &classes) {
  const Tensor table = n.constant(labels);
  return n.generate({classes.dim(0)}, [&](Position row) {
    return n.at(table, n.at(classes, {row[0], 0}).to(Element::Int64));
  });
}

Tensor withFirstClass(Node &n, const Tensor &score, double total) {
  return n.generate({score.dim(0), 2}, [&](Position p) {
    const Scalar second = n.at(score, {p[0], 0});
    return select(p[1] == 0, total - second, second);
  });
}

} // namespace plait::onnx
