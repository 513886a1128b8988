#pragma once

#include "../Node.h"

#include <functional>

namespace plait::onnx {

/// An entry of the table. A node takes the newest that its opset allows. An
/// operator without one is inlined from its schema, if that has a body.
struct Operator {
  std::string_view name;
  std::function<Outputs(Node &)> import;
  /// The first opset in which the operator means this.
  int64_t since = 1;
  std::string_view domain;
};

using Operators = std::vector<Operator>;

// Each family has a file of its name.
Operators elementwiseOperators();
Operators shapeOperators();
Operators indexingOperators();
Operators reductionOperators();
Operators productOperators();
Operators windowOperators();
Operators normalizationOperators();
Operators featureOperators();
Operators linearModelOperators();
Operators treeOperators();

constexpr std::array kFamilies = {
    elementwiseOperators,   //
    shapeOperators,         //
    indexingOperators,      //
    reductionOperators,     //
    productOperators,       //
    windowOperators,        //
    normalizationOperators, //
    featureOperators,       //
    linearModelOperators,   //
    treeOperators,          //
};

std::span<const Operator> allOperators();

/// Imports a node of another domain as an `ai.custom_op`.
Outputs callKernel(const model::CustomKernel &kernel, Node &node);

/// An operator of one input that `compute` takes a `Scalar` at a time.
template <typename Compute>
auto unary(Compute compute) {
  return [=](Node &n) -> Outputs { return n.map(n.input(0), compute); };
}

/// The same for a single op, such as `math::ExpOp`.
template <typename Op>
auto unary() {
  return unary([](Scalar x) { return x.apply<Op>(); });
}

/// The same for two or more inputs, which are broadcast and taken left to
/// right.
template <typename Compute>
auto binary(Compute compute) {
  return [=](Node &n) -> Outputs {
    const Tensors inputs = n.inputs();
    Tensor result = inputs.front();
    for (const Tensor &next : llvm::drop_begin(inputs))
      result = n.map(result, next, compute);
    return result;
  };
}

/// 1 / (1 + exp(-x)).
Scalar sigmoid(const Scalar &x);
Scalar absolute(const Scalar &x);

/// MatMul, as in NumPy.
Tensor multiply(Node &n, Tensor lhs, Tensor rhs);
/// Along an axis that is counted from the start.
Tensor softmax(Node &n, const Tensor &x, int64_t axis);
/// The positions of the first or last extremes. The axis stays, as 1.
Tensor argExtreme(Node &n, const Tensor &x, int64_t axis, bool largest,
                  bool takesLast = false);
Tensor gather(Node &n, const Tensor &x, const Tensor &indices, int64_t axis);
Tensor slice(Node &n, const Tensor &x, int64_t axis, int64_t first,
             int64_t count);

/// An operator with ReduceSum's inputs and attributes. `reduce` takes distinct
/// axes, which it leaves with an extent of 1.
std::function<Outputs(Node &)> reduction(
    std::function<Tensor(Node &, const Tensor &, const Integers &)> reduce);

} // namespace plait::onnx
