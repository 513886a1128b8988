#include "Lowering.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::toy {

using Predicate = arith::CmpFPredicate;

Value Lowering::isTrue(Value value) {
  if (auto widened = value.getDefiningOp<arith::UIToFPOp>())
    return widened.getIn();
  return compare(Predicate::UNE, value, number(0));
}

Value Lowering::toNumber(Value integer) {
  if (!integer.getType().isIndex())
    return make<arith::UIToFPOp>(b.getF64Type(), integer);
  return make<arith::SIToFPOp>(
      b.getF64Type(), make<arith::IndexCastOp>(b.getI64Type(), integer));
}

SmallVector<AffineExpr> Lowering::broadcastPosition(ArrayRef<int64_t> from,
                                                    ArrayRef<int64_t> to) {
  SmallVector<AffineExpr> position;
  for (size_t axis = to.size() - from.size(); const int64_t size : from) {
    position.push_back(size == to[axis] ? b.getAffineDimExpr(axis)
                                        : b.getAffineConstantExpr(0));
    ++axis;
  }
  return position;
}

Value Lowering::mapElements(ArrayRef<int64_t> shape, ValueRange inputs,
                            Compute compute) {
  if (shape.empty())
    return compute(inputs);
  // Numbers are used in the body as they are. A tensor that is given twice is
  // one operand, since only a value with one use is fused.
  llvm::SetVector<Value> tensors;
  SmallVector<AffineMap> maps;
  for (const Value input : inputs)
    if (hasRank(input) && tensors.insert(input))
      maps.push_back(AffineMap::get(shape.size(), 0,
                                    broadcastPosition(shapeOf(input), shape),
                                    b.getContext()));
  maps.push_back(b.getMultiDimIdentityMap(shape.size()));
  const Value output = tensor::EmptyOp::create(b, shape, b.getF64Type());
  return generic(tensors.getArrayRef(), output, maps, [&](ValueRange elements) {
    IRMapping inside;
    inside.map(tensors, elements);
    return SmallVector{compute(llvm::map_to_vector(
        inputs, [&](Value input) { return inside.lookupOrDefault(input); }))};
  })[0];
}

void Lowering::lowerElementwise(Operation *op) {
  const auto compute = [&](ValueRange x) -> Value {
    return llvm::TypeSwitch<Operation *, Value>(op)
        .Case([&](AddOp) { return make<arith::AddFOp>(x[0], x[1]); })
        .Case([&](SubOp) { return make<arith::SubFOp>(x[0], x[1]); })
        .Case([&](MulOp) { return make<arith::MulFOp>(x[0], x[1]); })
        .Case([&](DivOp) { return make<arith::DivFOp>(x[0], x[1]); })
        .Case([&](MapOp map) { return apply(map, x); });
  };
  values.map(op->getResult(0),
             mapElements(shapeOf(op->getResult(0)), lowered(op->getOperands()),
                         compute));
}

/// These powers cost far less by other means, and are about as accurate.
Value Lowering::power(Value base, Value exponent, std::optional<double> known) {
  if (known == 2.0)
    return make<arith::MulFOp>(base, base);
  if (known == -1.0)
    return make<arith::DivFOp>(number(1), base);
  if (known == 3.0)
    return make<arith::MulFOp>(make<arith::MulFOp>(base, base), base);
  // As in NumPy; C's `pow` differs at -0 and at minus infinity.
  if (known == 0.5)
    return make<math::SqrtOp>(base);
  return math::PowFOp::create(b, base, exponent);
}

/// As in Python, the result has the divisor's sign.
Value Lowering::modulo(Value dividend, Value divisor) {
  const Value rest = arith::RemFOp::create(b, dividend, divisor);
  const Value zero = number(0);
  const Value signsDiffer =
      make<arith::XOrIOp>(compare(Predicate::OLT, rest, zero),
                          compare(Predicate::OLT, divisor, zero));
  const Value moved = make<arith::SelectOp>(
      signsDiffer, make<arith::AddFOp>(rest, divisor), rest);
  return make<arith::SelectOp>(compare(Predicate::OEQ, rest, zero),
                               make<math::CopySignOp>(zero, divisor), moved);
}

Value Lowering::apply(MapOp op, ValueRange x) {
  const auto test = [&](Predicate predicate) {
    return toNumber(compare(predicate, x.front(), x.back()));
  };
  switch (const Function applied = op.getFunction()) {
  case Function::Negative:
    return make<arith::NegFOp>(x[0]);
  case Function::Abs:
    return make<math::AbsFOp>(x[0]);
  case Function::Round:
    return make<math::RoundEvenOp>(x[0]);
  case Function::Pow:
    return power(x[0], x[1], constantNumber(op.getInputs()[1]));
  case Function::Mod:
    return modulo(x[0], x[1]);
  case Function::Minimum:
    return make<arith::MinimumFOp>(x[0], x[1]);
  case Function::Maximum:
    return make<arith::MaximumFOp>(x[0], x[1]);
  case Function::Not:
    return toNumber(compare(Predicate::OEQ, x[0], number(0)));
  case Function::And:
    return toNumber(make<arith::AndIOp>(isTrue(x[0]), isTrue(x[1])));
  case Function::Or:
    return toNumber(make<arith::OrIOp>(isTrue(x[0]), isTrue(x[1])));
  case Function::Isnan:
    return test(Predicate::UNO);
  case Function::Lt:
    return test(Predicate::OLT);
  case Function::Le:
    return test(Predicate::OLE);
  case Function::Gt:
    return test(Predicate::OGT);
  case Function::Ge:
    return test(Predicate::OGE);
  case Function::Eq:
    return test(Predicate::OEQ);
  case Function::Ne:
    return test(Predicate::UNE);
  case Function::Where:
    return make<arith::SelectOp>(isTrue(x[0]), x[1], x[2]);
  default:
    // The rest have the same names in the `math` dialect.
    return static_cast<OpBuilder &>(b)
        .create(b.getLoc(), b.getStringAttr("math." + stringifyEnum(applied)),
                x, b.getF64Type())
        ->getResult(0);
  }
}

} // namespace mlir::toy
