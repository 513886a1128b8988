#include "Activations.h"

#include "Operators.h"

#include "mlir/Dialect/Math/IR/Math.h"

namespace plait::onnx {

namespace math = mlir::math;

static Scalar tanh(const Scalar &x) { return x.apply<math::TanhOp>(); }

/// log(1 + exp(x)), in a form that cannot overflow.
static Scalar softplus(const Scalar &x) {
  return maximum(x, 0) +
         (-absolute(x)).apply<math::ExpOp>().apply<math::Log1pOp>();
}

static Scalar elu(const Scalar &x, double alpha, double = 0) {
  return select(x < 0, alpha * x.apply<math::ExpM1Op>(), x);
}

static Scalar hardSigmoid(const Scalar &x, double alpha, double beta) {
  return maximum(minimum(alpha * x + beta, 1), 0);
}

const Activation *findActivation(StringRef name) {
  using X = const Scalar &;
  static const Activation all[] = {
      {"Relu", [](X x, double, double) { return maximum(x, 0); }},
      {"Tanh", [](X x, double, double) { return tanh(x); }},
      {"Sigmoid", [](X x, double, double) { return sigmoid(x); }},
      {"Softplus", [](X x, double, double) { return softplus(x); }},
      {"Softsign", [](X x, double, double) { return x / (1 + absolute(x)); }},
      {"Elu", elu, 1},
      {"LeakyRelu",
       [](X x, double a, double) { return select(x < 0, a * x, x); }, 0.01F},
      {"ThresholdedRelu",
       [](X x, double a, double) { return select(x > a, x, 0); }, 1},
      {"HardSigmoid", hardSigmoid, 0.2F, 0.5F},
      {"Affine", [](X x, double a, double b) { return a * x + b; }, 1, 0},
      {"ScaledTanh", [](X x, double a, double b) { return a * tanh(b * x); }, 1,
       1},
  };
  const auto *found = llvm::find_if(all, [&](const Activation &activation) {
    return activation.name.equals_insensitive(name);
  });
  return found == std::end(all) ? nullptr : found;
}

static Outputs activate(Node &n) {
  const Activation &activation = *findActivation(n.definition.op);
  const double alpha = n.getFloat("alpha", activation.alpha.value_or(0));
  const double beta = n.getFloat("beta", activation.beta.value_or(0));
  return n.map(n.input(0),
               [&](Scalar x) { return activation.compute(x, alpha, beta); });
}

static Outputs selu(Node &n) {
  const double alpha = n.getFloat("alpha", 1.6732632F);
  const double gamma = n.getFloat("gamma", 1.050701F);
  return n.map(n.input(0), [&](Scalar x) { return gamma * elu(x, alpha); });
}

static Outputs celu(Node &n) {
  const double alpha = n.getFloat("alpha", 1);
  return n.map(n.input(0), [&](Scalar x) {
    return select(x < 0, alpha * (x / alpha).apply<math::ExpM1Op>(), x);
  });
}

static Outputs swish(Node &n) {
  const double alpha = n.getFloat("alpha", 1);
  return n.map(n.input(0), [&](Scalar x) { return x * sigmoid(alpha * x); });
}

static Outputs parametricRelu(Node &n) {
  const Tensor y = n.map(n.input(0), n.input(1), [](Scalar x, Scalar slope) {
    return select(x < 0, slope * x, x);
  });
  return n.broadcast(y, n.input(0).shape());
}

static Outputs shrink(Node &n) {
  const double limit = n.getFloat("lambd", 0.5F);
  const double bias = n.getFloat("bias");
  return n.map(n.input(0), [&](Scalar e) {
    const Scalar x = isFloat(e.element) ? e : e.to(Element::Float64);
    return select(x < -limit, x + bias, select(x > limit, x - bias, 0))
        .to(e.element);
  });
}

Operators activationOperators() {
  return {
      {"Elu", activate, 6},
      {"HardSigmoid", activate, 6},
      {"LeakyRelu", activate, 6},
      {"Softplus", activate},
      {"Softsign", activate},
      {"ThresholdedRelu", activate},
      {"Selu", selu, 6},
      {"Celu", celu},
      {"Swish", swish},
      {"PRelu", parametricRelu, 7},
      {"Shrink", shrink},
      {"Mish", unary([](Scalar x) { return x * tanh(softplus(x)); })},
      {"HardSwish",
       unary([](Scalar x) { return x * hardSigmoid(x, 1.0 / 6, 0.5); })},
  };
}

} // namespace plait::onnx
