#include "plait/Catalog/Cast.h"
#include "plait/Catalog/ConstantContext.h"
#include "plait/Catalog/Generic.h"
#include "plait/Dialect/Sql/IR/Expressions.h"

#include <cmath>

// No folder turns an error into a value or the reverse. An op whose constant
// operands give an error is left for the query to raise, if a row reaches it.

using namespace mlir;
using namespace mlir::sql;
using plait::Datum;
using plait::Int128;
using plait::KernelStatus;
using plait::LogicalType;

static LiteralAttr literalOf(Type type, const Datum &datum) {
  return LiteralAttr::get(type.getContext(), {logicalType(type), datum});
}

static LiteralAttr nullOf(Type type) {
  return LiteralAttr::get(type.getContext(),
                          plait::Value::nullOf(logicalType(type)));
}

static LiteralAttr booleanOf(MLIRContext *context, bool value) {
  return LiteralAttr::get(context, value);
}

static bool isNull(Attribute operand) {
  return operand && cast<LiteralAttr>(operand).getNull();
}

static bool isBoolean(Attribute operand, bool value) {
  return operand && operand == booleanOf(operand.getContext(), value);
}

/// Folds an op that is NULL if an operand is, once all operands are constant.
static OpFoldResult
foldStrict(Operation *op, ArrayRef<Attribute> operands,
           function_ref<OpFoldResult(ArrayRef<Datum>)> evaluate) {
  if (llvm::is_contained(operands, Attribute()))
    return {};
  if (llvm::any_of(operands, isNull))
    return nullOf(op->getResult(0).getType());
  return evaluate(llvm::map_to_vector(operands, [](Attribute operand) {
    return cast<LiteralAttr>(operand).getDatum();
  }));
}

/// `exact` returns whether it failed. A REAL is computed as a double and then
/// rounded, which for these operations equals computing it in 32 bits.
static OpFoldResult foldArithmetic(Operation *op, ArrayRef<Attribute> operands,
                                   bool (*exact)(Int128, Int128, Int128 *),
                                   double (*approximate)(double, double)) {
  const Type type = op->getResult(0).getType();
  const LogicalType logical = logicalType(type);
  return foldStrict(op, operands, [&](ArrayRef<Datum> in) -> OpFoldResult {
    if (logical.isFloat()) {
      double result = approximate(in[0].as<double>(), in[1].as<double>());
      if (logical.id == plait::TypeId::Real)
        result = static_cast<float>(result);
      return std::isfinite(result) ? literalOf(type, Datum::of(result))
                                   : OpFoldResult();
    }
    Int128 result = 0;
    if (exact(in[0].as<Int128>(), in[1].as<Int128>(), &result) ||
        !logical.range().contains({result, result}))
      return {};
    return literalOf(type, Datum::of(result));
  });
}

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

OpFoldResult AddOp::fold(FoldAdaptor adaptor) {
  return foldArithmetic(
      *this, adaptor.getOperands(),
      [](Int128 a, Int128 b, Int128 *r) {
        return __builtin_add_overflow(a, b, r);
      },
      [](double a, double b) { return a + b; });
}

OpFoldResult SubOp::fold(FoldAdaptor adaptor) {
  return foldArithmetic(
      *this, adaptor.getOperands(),
      [](Int128 a, Int128 b, Int128 *r) {
        return __builtin_sub_overflow(a, b, r);
      },
      [](double a, double b) { return a - b; });
}

OpFoldResult MulOp::fold(FoldAdaptor adaptor) {
  return foldArithmetic(
      *this, adaptor.getOperands(),
      [](Int128 a, Int128 b, Int128 *r) {
        return __builtin_mul_overflow(a, b, r);
      },
      [](double a, double b) { return a * b; });
}

OpFoldResult DivOp::fold(FoldAdaptor adaptor) {
  return foldArithmetic(
      *this, adaptor.getOperands(),
      [](Int128 a, Int128 b, Int128 *r) {
        *r = b == 0 ? 0 : a / b;
        return b == 0;
      },
      [](double a, double b) { return a / b; });
}

OpFoldResult ModOp::fold(FoldAdaptor adaptor) {
  return foldArithmetic(
      *this, adaptor.getOperands(),
      [](Int128 a, Int128 b, Int128 *r) {
        *r = b == 0 ? 0 : a % b;
        return b == 0;
      },
      [](double a, double b) { return std::fmod(a, b); });
}

static std::weak_ordering compare(Type type, const Datum &a, const Datum &b) {
  return plait::compare(logicalType(type).physical(), a, b);
}

static bool holds(Predicate predicate, std::weak_ordering order) {
  switch (predicate) {
  case Predicate::Ne:
    return std::is_neq(order);
  case Predicate::Lt:
    return std::is_lt(order);
  case Predicate::Le:
    return std::is_lteq(order);
  case Predicate::Gt:
    return std::is_gt(order);
  case Predicate::Ge:
    return std::is_gteq(order);
  case Predicate::Eq:
  case Predicate::NotDistinct:
    break;
  }
  return std::is_eq(order);
}

OpFoldResult CompareOp::fold(FoldAdaptor adaptor) {
  const Attribute lhs = adaptor.getLhs();
  const Attribute rhs = adaptor.getRhs();
  if (getPredicate() == Predicate::NotDistinct && lhs && rhs &&
      (isNull(lhs) || isNull(rhs)))
    return booleanOf(getContext(), isNull(lhs) == isNull(rhs));
  return foldStrict(*this, adaptor.getOperands(), [&](ArrayRef<Datum> in) {
    const auto order = compare(getLhs().getType(), in[0], in[1]);
    return booleanOf(getContext(), holds(getPredicate(), order));
  });
}

OpFoldResult InOp::fold(FoldAdaptor adaptor) {
  return foldStrict(*this, adaptor.getOperands(), [&](ArrayRef<Datum> in) {
    const bool found = llvm::any_of(getValues(), [&](LiteralAttr value) {
      return std::is_eq(compare(value.getType(), in[0], value.getDatum()));
    });
    return booleanOf(getContext(), found);
  });
}

OpFoldResult IsNullOp::fold(FoldAdaptor adaptor) {
  if (!adaptor.getInput())
    return {};
  return booleanOf(getContext(), isNull(adaptor.getInput()));
}

OpFoldResult NotOp::fold(FoldAdaptor adaptor) {
  if (auto inner = getInput().getDefiningOp<NotOp>())
    return inner.getInput();
  return foldStrict(*this, adaptor.getOperands(), [&](ArrayRef<Datum> in) {
    return booleanOf(getContext(), !in[0].as<bool>());
  });
}

/// Folds an AND, which `decisive = false` decides, or an OR.
static OpFoldResult foldConnective(Operation *op, ArrayRef<Attribute> operands,
                                   bool decisive) {
  SmallVector<Value> kept;
  bool allConstant = true;
  for (const auto [value, constant] : llvm::zip(op->getOperands(), operands)) {
    if (isBoolean(constant, !decisive))
      continue;
    allConstant &= constant != nullptr;
    kept.push_back(value);
    if (!isBoolean(constant, decisive))
      continue;
    if (allConstant)
      return constant;
    break;
  }
  if (kept.empty())
    return booleanOf(op->getContext(), !decisive);
  if (kept.size() == 1 || allConstant)
    return kept.front();
  if (kept.size() == operands.size())
    return {};
  op->setOperands(kept);
  return op->getResult(0);
}

OpFoldResult AndOp::fold(FoldAdaptor adaptor) {
  return foldConnective(*this, adaptor.getInputs(), false);
}

OpFoldResult OrOp::fold(FoldAdaptor adaptor) {
  return foldConnective(*this, adaptor.getInputs(), true);
}

OpFoldResult CaseOp::fold(FoldAdaptor adaptor) {
  for (const auto [condition, value] :
       llvm::zip(adaptor.getConditions(), getValues())) {
    if (!condition)
      return {};
    if (isBoolean(condition, true))
      return value;
  }
  return getOtherwise();
}

OpFoldResult CoalesceOp::fold(FoldAdaptor adaptor) {
  for (const auto [constant, value] :
       llvm::zip(adaptor.getInputs().drop_back(), getInputs())) {
    if (!constant)
      return {};
    if (!isNull(constant))
      return value;
  }
  return getInputs().back();
}

static OpFoldResult foldExtremum(ArrayRef<Attribute> operands,
                                 Predicate better) {
  if (llvm::is_contained(operands, Attribute()))
    return {};
  auto best = cast<LiteralAttr>(operands.front());
  for (const Attribute operand : operands) {
    const auto next = cast<LiteralAttr>(operand);
    if (!next.getNull() &&
        (best.getNull() ||
         holds(better,
               compare(best.getType(), next.getDatum(), best.getDatum()))))
      best = next;
  }
  return best;
}

OpFoldResult LeastOp::fold(FoldAdaptor adaptor) {
  return foldExtremum(adaptor.getInputs(), Predicate::Lt);
}

OpFoldResult GreatestOp::fold(FoldAdaptor adaptor) {
  return foldExtremum(adaptor.getInputs(), Predicate::Gt);
}

static OpFoldResult resultOfKernel(Type type, KernelStatus status,
                                   const Datum &result) {
  if (status == KernelStatus::Failed)
    return {};
  return status == KernelStatus::Null ? nullOf(type) : literalOf(type, result);
}

OpFoldResult CastOp::fold(FoldAdaptor adaptor) {
  if (getInput().getType() == getType())
    return getInput();
  return foldStrict(*this, adaptor.getOperands(), [&](ArrayRef<Datum> in) {
    plait::ConstantContext context;
    Datum result;
    const KernelStatus status =
        plait::castDatum(context, getInput().getType().getLogical(),
                         getType().getLogical(), in[0], result);
    return resultOfKernel(getType(), status, result);
  });
}

static OpFoldResult foldGeneric(const plait::Generic &function, Type type,
                                ArrayRef<Attribute> operands) {
  if (llvm::is_contained(operands, Attribute()))
    return {};
  if (!function.acceptsNulls && llvm::any_of(operands, isNull))
    return nullOf(type);
  SmallVector<LogicalType> types{logicalType(type)};
  SmallVector<Datum> values;
  SmallVector<uint8_t> nulls;
  for (const Attribute operand : operands) {
    const auto literal = cast<LiteralAttr>(operand);
    types.push_back(logicalType(literal.getType()));
    values.push_back(literal.getDatum());
    nulls.push_back(literal.getNull() ? 1 : 0);
  }
  plait::ConstantContext context;
  Datum result;
  const KernelStatus status =
      function.kernel(context, types.data(), std::ssize(values), values.data(),
                      nulls.data(), result);
  return resultOfKernel(type, status, result);
}

OpFoldResult CallOp::fold(FoldAdaptor adaptor) {
  if (const plait::Generic *generic = getFunction()->generic)
    return foldGeneric(*generic, getType(), adaptor.getInputs());
  return foldStrict(*this, adaptor.getInputs(), [&](ArrayRef<Datum> in) {
    plait::ConstantContext context;
    Datum result;
    const KernelStatus status =
        getFunction()->kernel(context, in.data(), result);
    return resultOfKernel(getType(), status, result);
  });
}

OpFoldResult TryOp::fold(FoldAdaptor adaptor) {
  if (adaptor.getInput() || asColumn(getInput()))
    return getInput();
  return {};
}
