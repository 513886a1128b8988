#include "plait/Dialect/AI/Builder/Scalar.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::ai {

using arith::CmpFPredicate;
using arith::CmpIPredicate;

static Type scalarType(Builder &b, Element element) {
  return element == Element::Bool ? b.getI1Type()
                                  : storageType(b.getContext(), element);
}

Scalar Scalar::orConstant(ImplicitLocOpBuilder &b, Element type) const {
  if (value)
    return *this;
  const Type held = scalarType(b, type);
  const auto attribute = [&](auto number) -> TypedAttr {
    if (isFloat(type))
      return b.getFloatAttr(held, static_cast<double>(number));
    const APInt wide(64, static_cast<int64_t>(number));
    return b.getIntegerAttr(held,
                            wide.zextOrTrunc(held.getIntOrFloatBitWidth()));
  };
  return {b, arith::ConstantOp::create(b, std::visit(attribute, literal)),
          type};
}

/// LLVM's conversion gives poison out of range, which could slip past a check
/// of bounds. This one saturates.
template <typename Op>
static Scalar truncate(const Scalar &x, Element type) {
  ImplicitLocOpBuilder &b = *x.builder;
  const double end = std::ldexp(1.0, 8 * sizeOf(type) - isSigned(type));
  const Scalar inRange(b, b.createOrFold<Op>(scalarType(b, type), x.value),
                       type);
  return select(
      x >= end, highest(type),
      select(x > (isSigned(type) ? -end : -1), inRange, lowest(type)));
}

Scalar Scalar::to(Element type) const {
  if (type == element)
    return *this;
  if (type == Element::Bool)
    return *this != 0;
  const Type target = scalarType(*builder, type);
  const auto with = [&]<typename Op>(std::type_identity<Op>) {
    return Scalar(*builder, builder->createOrFold<Op>(target, value), type);
  };
  using std::type_identity;
  const bool widens =
      element == Element::Bool || sizeOf(type) > sizeOf(element);
  if (isFloat(element) && isFloat(type))
    return widens ? with(type_identity<arith::ExtFOp>())
                  : with(type_identity<arith::TruncFOp>());
  if (isFloat(type))
    return isSigned(element) ? with(type_identity<arith::SIToFPOp>())
                             : with(type_identity<arith::UIToFPOp>());
  if (isFloat(element) && type == Element::UInt64)
    return truncate<arith::FPToUIOp>(*this, type);
  if (isFloat(element))
    return truncate<arith::FPToSIOp>(
               *this, type == Element::Int32 ? type : Element::Int64)
        .to(type);
  if (target == value.getType())
    return {*builder, value, type};
  if (!widens)
    return with(type_identity<arith::TruncIOp>());
  return isSigned(element) ? with(type_identity<arith::ExtSIOp>())
                           : with(type_identity<arith::ExtUIOp>());
}

template <typename Float, typename Signed, typename Unsigned = Signed>
static Scalar binary(const Scalar &x, const Scalar &y) {
  const Scalar left = x.value ? x : y.like(x);
  if (isFloat(left.element))
    return left.apply<Float>(y);
  return isSigned(left.element) ? left.apply<Signed>(y)
                                : left.apply<Unsigned>(y);
}

Scalar operator+(const Scalar &x, const Scalar &y) {
  return binary<arith::AddFOp, arith::AddIOp>(x, y);
}
Scalar operator-(const Scalar &x, const Scalar &y) {
  return binary<arith::SubFOp, arith::SubIOp>(x, y);
}
Scalar operator*(const Scalar &x, const Scalar &y) {
  return binary<arith::MulFOp, arith::MulIOp>(x, y);
}
Scalar operator/(const Scalar &x, const Scalar &y) {
  return binary<arith::DivFOp, arith::DivSIOp, arith::DivUIOp>(x, y);
}
Scalar operator%(const Scalar &x, const Scalar &y) {
  return binary<arith::RemFOp, arith::RemSIOp, arith::RemUIOp>(x, y);
}
Scalar operator-(const Scalar &x) {
  return isFloat(x.element) ? x.apply<arith::NegFOp>() : 0 - x;
}
Scalar operator&(const Scalar &x, const Scalar &y) {
  return binary<arith::AndIOp, arith::AndIOp>(x, y);
}
Scalar operator|(const Scalar &x, const Scalar &y) {
  return binary<arith::OrIOp, arith::OrIOp>(x, y);
}
Scalar operator^(const Scalar &x, const Scalar &y) {
  return binary<arith::XOrIOp, arith::XOrIOp>(x, y);
}
Scalar operator~(const Scalar &x) { return x ^ -1; }

Scalar minimum(const Scalar &x, const Scalar &y) {
  return binary<arith::MinimumFOp, arith::MinSIOp, arith::MinUIOp>(x, y);
}
Scalar maximum(const Scalar &x, const Scalar &y) {
  return binary<arith::MaximumFOp, arith::MaxSIOp, arith::MaxUIOp>(x, y);
}

static Scalar compare(const Scalar &x, const Scalar &y, CmpFPredicate ofFloats,
                      CmpIPredicate ofSigned, CmpIPredicate ofUnsigned) {
  const Scalar &typed = x.value ? x : y;
  ImplicitLocOpBuilder &b = *typed.builder;
  const Value left = typed.like(x).value;
  const Value right = typed.like(y).value;
  if (isFloat(typed.element))
    return {b, b.createOrFold<arith::CmpFOp>(ofFloats, left, right),
            Element::Bool};
  return {b,
          b.createOrFold<arith::CmpIOp>(
              isSigned(typed.element) ? ofSigned : ofUnsigned, left, right),
          Element::Bool};
}

Scalar operator==(const Scalar &x, const Scalar &y) {
  if (x.element == Element::String)
    return {*x.builder, StringEqualOp::create(*x.builder, x.value, y.value),
            Element::Bool};
  return compare(x, y, CmpFPredicate::OEQ, CmpIPredicate::eq,
                 CmpIPredicate::eq);
}
Scalar operator!=(const Scalar &x, const Scalar &y) {
  if (x.element == Element::String)
    return ~(x == y);
  return compare(x, y, CmpFPredicate::UNE, CmpIPredicate::ne,
                 CmpIPredicate::ne);
}
Scalar operator<(const Scalar &x, const Scalar &y) {
  return compare(x, y, CmpFPredicate::OLT, CmpIPredicate::slt,
                 CmpIPredicate::ult);
}
Scalar operator<=(const Scalar &x, const Scalar &y) {
  return compare(x, y, CmpFPredicate::OLE, CmpIPredicate::sle,
                 CmpIPredicate::ule);
}

Scalar select(const Scalar &condition, const Scalar &x, const Scalar &y) {
  ImplicitLocOpBuilder &b = *condition.builder;
  const Scalar first = x.orConstant(b, y.value ? y.element : x.element);
  return {b,
          b.createOrFold<arith::SelectOp>(condition.value, first.value,
                                          first.like(y).value),
          first.element};
}

template <typename Op>
static Scalar reorderable(const Scalar &x, const Scalar &y) {
  using arith::FastMathFlags;
  return {*x.builder,
          Op::create(*x.builder, x.value, x.like(y).value,
                     FastMathFlags::reassoc | FastMathFlags::contract),
          x.element};
}

Scalar accumulate(const Scalar &sum, const Scalar &x) {
  return isFloat(sum.element) ? reorderable<arith::AddFOp>(sum, x) : sum + x;
}

Scalar accumulateProduct(const Scalar &sum, const Scalar &x, const Scalar &y) {
  return accumulate(sum, isFloat(x.element) ? reorderable<arith::MulFOp>(x, y)
                                            : x * y);
}

Scalar lowest(Element element) {
  if (isFloat(element))
    return -std::numeric_limits<double>::infinity();
  return isSigned(element) ? llvm::minIntN(8 * sizeOf(element)) : 0;
}

Scalar highest(Element element) {
  if (isFloat(element))
    return std::numeric_limits<double>::infinity();
  return isSigned(element) ? llvm::maxIntN(8 * sizeOf(element)) : -1;
}

} // namespace mlir::ai
