#include "Expressions.h"

#include "plait/Support/Calendar.h"

#include "plait/Catalog/Cast.h"

#include <cmath>

namespace mlir::operate {

using plait::LogicalType;
using plait::TypeId;
using FloatCompare = LLVM::FCmpPredicate;

static const char *const kDivisionByZero = "division by zero";

static std::string overflowOf(LogicalType type) {
  return "the result is out of range for " + type.str();
}

/// Applies one of LLVM's `with.overflow` intrinsics.
template <typename Op>
static Value applyChecked(Code &code, Value a, Value b, Value null,
                          LogicalType type, Location loc) {
  const Value both = code.create<Op>(
      LLVM::LLVMStructType::getLiteral(a.getContext(), {a.getType(), code.i1}),
      a, b);
  const Value result =
      code.create<LLVM::ExtractValueOp>(both, ArrayRef<int64_t>{0});
  const Value overflow =
      code.create<LLVM::ExtractValueOp>(both, ArrayRef<int64_t>{1});
  code.raiseIf(code.unless(overflow, null), overflowOf(type), loc);
  return result;
}

Value addChecked(Code &code, Value a, Value b, LogicalType type, Location loc) {
  return applyChecked<LLVM::SAddWithOverflowOp>(code, a, b, {}, type, loc);
}

void checkRange(Code &code, const SqlValue &integer, Location loc) {
  const Type type = integer.value.getType();
  const plait::IntegerRange range = integer.type.range();
  if (type == code.i64 && range.contains({INT64_MIN, INT64_MAX}))
    return;
  const Value outside = code.either(
      code.compare(Compare::slt, integer.value, code.integer(type, range.min)),
      code.compare(Compare::sgt, integer.value, code.integer(type, range.max)));
  code.raiseIf(code.unless(outside, integer.null), overflowOf(integer.type),
               loc);
}

void checkFinite(Code &code, const SqlValue &result, Value a, Value b,
                 Location loc) {
  const auto isInfinite = [&](Value real) -> Value {
    return code.create<LLVM::FCmpOp>(FloatCompare::oeq,
                                     code.create<LLVM::FAbsOp>(real),
                                     code.real(real.getType(), INFINITY));
  };
  code.rarely(isInfinite(result.value), [&] {
    const Value excused =
        code.either(code.either(isInfinite(a), isInfinite(b)), result.null);
    code.raiseIf(code.negate(excused), overflowOf(result.type), loc);
  });
}

/// `result` has all but its value.
template <typename PlainOp, typename CheckedOp>
static Value applyExact(Code &code, Value a, Value b, SqlValue result,
                        bool checked, Location loc) {
  if (!checked)
    return code.create<PlainOp>(a, b);
  result.value =
      applyChecked<CheckedOp>(code, a, b, result.null, result.type, loc);
  checkRange(code, result, loc);
  return result.value;
}

static Value divideExact(Code &code, Operation *op, Value a, Value b,
                         const SqlValue &result, bool checked) {
  const Type type = a.getType();
  const Value byZero = code.isZero(b);
  const Value byMinusOne = code.compare(Compare::eq, b, code.integer(type, -1));
  if (checked)
    code.raiseIf(code.unless(byZero, result.null), kDivisionByZero,
                 op->getLoc());
  // The processor traps on these two, even under a NULL.
  const Value divisor =
      code.select(code.either(byZero, byMinusOne), code.integer(type, 1), b);
  if (isa<sql::ModOp>(op))
    return code.create<LLVM::SRemOp>(a, divisor);

  if (checked) {
    const Value least = code.compare(
        Compare::eq, a, code.integer(type, result.type.range().min));
    code.raiseIf(code.unless(code.both(byMinusOne, least), result.null),
                 overflowOf(result.type), op->getLoc());
  }
  return code.select(byMinusOne, code.sub(code.zero(type), a),
                     code.create<LLVM::SDivOp>(a, divisor));
}

static Value applyFloat(Code &code, Operation *op, Value a, Value b,
                        const SqlValue &result) {
  const Type type = a.getType();
  if (isa<sql::DivOp, sql::ModOp>(op)) {
    const Value byZero = code.both(
        code.create<LLVM::FCmpOp>(FloatCompare::oeq, b, code.zero(type)),
        code.create<LLVM::FCmpOp>(FloatCompare::ord, a, a));
    code.raiseIf(code.unless(byZero, result.null), kDivisionByZero,
                 op->getLoc());
  }
  if (isa<sql::ModOp>(op))
    return code.create<LLVM::FRemOp>(a, b);

  Value value;
  if (isa<sql::AddOp>(op))
    value = code.create<LLVM::FAddOp>(a, b);
  else if (isa<sql::SubOp>(op))
    value = code.create<LLVM::FSubOp>(a, b);
  else if (isa<sql::MulOp>(op))
    value = code.create<LLVM::FMulOp>(a, b);
  else
    value = code.create<LLVM::FDivOp>(a, b);

  checkFinite(code, {result.type, value, result.null}, a, b, op->getLoc());
  return value;
}

bool ExpressionWriter::needsCheck(Operation *op) {
  SmallVector<sql::Facts, 2> operands;
  for (const Value operand : op->getOperands())
    operands.push_back(factsOf(operand));
  return cast<sql::ScalarOpInterface>(op).inferFacts(operands).mayRaise;
}

// A literal divisor stays in the code, where LLVM turns it into a product.
SqlValue ExpressionWriter::writeDivisor(Value value) {
  const sql::LiteralAttr literal = sql::asLiteral(value);
  const LogicalType type = sql::logicalType(value.getType());
  if (!literal || literal.getNull() || type.isFloat())
    return write(value);
  return {type, code.integer(registerTypeOf(value),
                             literal.getDatum().as<plait::Int128>())};
}

SqlValue ExpressionWriter::writeArithmetic(Operation *op) {
  const bool divides = isa<sql::DivOp, sql::ModOp>(op);
  const SqlValue lhs = write(op->getOperand(0));
  const SqlValue rhs =
      divides ? writeDivisor(op->getOperand(1)) : write(op->getOperand(1));
  SqlValue result{.type = sql::logicalType(op->getResult(0).getType()),
                  .null = code.either(lhs.null, rhs.null)};
  if (result.type.isFloat()) {
    result.value = applyFloat(code, op, lhs.value, rhs.value, result);
    return result;
  }

  Value a = lhs.value;
  Value b = rhs.value;
  if (registerTypeOf(op->getResult(0)) == code.i128)
    a = code.resize(a, code.i128);
  matchWidths(code, a, b);
  const bool checked = needsCheck(op);
  const Location loc = op->getLoc();
  if (divides)
    result.value = divideExact(code, op, a, b, result, checked);
  else if (isa<sql::AddOp>(op))
    result.value = applyExact<LLVM::AddOp, LLVM::SAddWithOverflowOp>(
        code, a, b, result, checked, loc);
  else if (isa<sql::SubOp>(op))
    result.value = applyExact<LLVM::SubOp, LLVM::SSubWithOverflowOp>(
        code, a, b, result, checked, loc);
  else
    result.value = applyExact<LLVM::MulOp, LLVM::SMulWithOverflowOp>(
        code, a, b, result, checked, loc);
  return result;
}

/// Whether a cast only changes the unit of a time that has no zone.
static bool convertsMoment(LogicalType from, LogicalType to) {
  if (from.id == TypeId::Timestamp)
    return to.id == TypeId::Date || to.id == TypeId::Time ||
           to.id == TypeId::TimestampNs;
  return from.id == TypeId::Date && to.id == TypeId::Timestamp;
}

static Value convertMoment(Code &code, const SqlValue &input, LogicalType to,
                           Location loc) {
  namespace calendar = plait::calendar;
  const Value day = code.word(calendar::kMicrosPerDay);
  if (to.id == TypeId::Timestamp || to.id == TypeId::TimestampNs)
    return applyExact<LLVM::MulOp, LLVM::SMulWithOverflowOp>(
        code, input.value,
        to.id == TypeId::Timestamp ? day : code.word(calendar::kNanosPerMicro),
        {.type = to, .null = input.null}, /*checked=*/true, loc);
  // Division rounds towards zero, and days must round down.
  const Value rest = code.create<LLVM::SRemOp>(input.value, day);
  const Value early = code.compare(Compare::slt, rest, code.word(0));
  if (to.id == TypeId::Time)
    return code.select(early, code.add(rest, day), rest);
  return code.sub(code.create<LLVM::SDivOp>(input.value, day),
                  code.resize(early, code.i64));
}

// The casts that take a few instructions are generated, and the others call the
// kernel. Constants always do, and tests hold the two together.
SqlValue ExpressionWriter::writeOp(sql::CastOp op) {
  const SqlValue input = write(op.getInput());
  const LogicalType from = input.type;
  const LogicalType to = op.getType().getLogical();
  SqlValue result{to, input.value, input.null, input.fleeting};
  if (from.id == TypeId::Null)
    return nullLike(op);
  if (plait::castKeepsBytes(from, to))
    return result;

  if (from.isExactNumeric() && to.isExactNumeric() && to.scale >= from.scale) {
    const bool checked = needsCheck(op);
    const plait::Int128 factor = plait::powerOfTen(to.scale - from.scale);
    if (registerTypeOf(op) == code.i128 || factor > INT64_MAX)
      result.value = code.resize(result.value, code.i128);
    if (factor > 1)
      result.value = applyExact<LLVM::MulOp, LLVM::SMulWithOverflowOp>(
          code, result.value, code.integer(result.value.getType(), factor),
          result, checked, op.getLoc());
    else if (checked)
      checkRange(code, result, op.getLoc());
  } else if (from.isExactNumeric() && to.id == TypeId::Double &&
             (from.scale == 0 ||
              plait::dividesExactly(factsOf(op.getInput()).range,
                                    from.scale))) {
    result.value = code.create<LLVM::SIToFPOp>(code.f64, input.value);
    if (from.scale > 0)
      result.value = code.create<LLVM::FDivOp>(
          result.value,
          code.real(code.f64,
                    static_cast<double>(plait::powerOfTen(from.scale))));
  } else if (from.isIntegral() && to.id == TypeId::Real &&
             input.value.getType() == code.i64) {
    result.value = code.create<LLVM::SIToFPOp>(code.f32, input.value);
  } else if (convertsMoment(from, to)) {
    result.value = convertMoment(code, input, to, op.getLoc());
  } else if (from.id == TypeId::Real && to.id == TypeId::Double) {
    result.value = code.create<LLVM::FPExtOp>(code.f64, input.value);
  } else {
    result = writeKernel(op, input, [&](Value datum, Value cast) {
      return PLAIT_CALL(code, plaitCast,
                        code.workerField(offsetof(plait::abi::Worker, kernels)),
                        writeTypes(op), datum, cast);
    });
  }
  return result;
}

} // namespace mlir::operate
