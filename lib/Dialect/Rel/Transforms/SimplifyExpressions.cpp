#include "LikePatterns.h"
#include "PlanEditor.h"
#include "plait/Catalog/Function.h"
#include "plait/Dialect/Rel/Analysis/RelationFacts.h"
#include "plait/Dialect/Rel/Transforms/Passes.h"
#include "plait/Support/TimeUnit.h"

#include "llvm/ADT/TypeSwitch.h"

namespace mlir::rel {
#define GEN_PASS_DEF_SIMPLIFYEXPRESSIONS
#include "plait/Dialect/Rel/Transforms/Passes.h.inc"

namespace {

using namespace sql;
using plait::IntegerRange;
using plait::LogicalType;
using plait::TypeId;

/// SQL's order is total, NaN included, so every comparison has an opposite.
std::optional<Predicate> inverse(Predicate predicate) {
  switch (predicate) {
  case Predicate::Eq:
    return Predicate::Ne;
  case Predicate::Ne:
    return Predicate::Eq;
  case Predicate::Lt:
    return Predicate::Ge;
  case Predicate::Le:
    return Predicate::Gt;
  case Predicate::Gt:
    return Predicate::Le;
  case Predicate::Ge:
    return Predicate::Lt;
  case Predicate::NotDistinct:
    break;
  }
  return std::nullopt;
}

/// Whether `a predicate b` for all values of the two ranges.
bool alwaysHolds(Predicate predicate, IntegerRange a, IntegerRange b) {
  switch (predicate) {
  case Predicate::Eq:
    return a.min == a.max && a == b;
  case Predicate::Ne:
    return a.max < b.min || b.max < a.min;
  case Predicate::Lt:
    return a.max < b.min;
  case Predicate::Le:
    return a.max <= b.min;
  case Predicate::Gt:
  case Predicate::Ge:
    return alwaysHolds(mirrored(predicate), b, a);
  case Predicate::NotDistinct:
    break;
  }
  return false;
}

/// Whether a cast keeps different values apart, and in order.
bool isWidening(LogicalType from, LogicalType to) {
  if (from.isExactNumeric() && to.isExactNumeric())
    return from.scale <= to.scale && (from.isUnsigned() || !to.isUnsigned()) &&
           to.range().max / plait::powerOfTen(to.scale - from.scale) >=
               from.range().max;
  if (to.id == TypeId::Double)
    return from.isIntegral() && from.id < TypeId::BigInt;
  return from.id == TypeId::Date && to.id == TypeId::Timestamp;
}

/// Simplifies the expressions of one region. It never folds away an operand
/// that may raise.
class Simplifier {
public:
  Simplifier(ExpressionPool &pool, const ColumnFacts &columns)
      : pool(pool), facts(columns) {}

  Value simplify(Value value) {
    if (const Value known = simplified.lookup(value))
      return known;
    const SmallVector<Value> operands =
        llvm::map_to_vector(value.getDefiningOp()->getOperands(),
                            [&](Value operand) { return simplify(operand); });
    const Value folded = pool.withOperands(value, operands);
    const Value rewritten =
        llvm::TypeSwitch<Operation *, Value>(folded.getDefiningOp())
            .Case<ColumnOp, CompareOp, IsNullOp, NotOp, AndOp, OrOp, CoalesceOp,
                  TryOp, CallOp>([&](auto op) { return rewrite(op); })
            .Default(Value());
    const Value result =
        rewritten && rewritten != folded ? simplify(rewritten) : folded;
    simplified[result] = result;
    return simplified[value] = result;
  }

  /// Appends a simplified value of which it matters only whether it is true.
  void addCondition(Value value, Conditions &conditions) {
    Conditions conjuncts;
    addConjuncts(value, conjuncts);
    for (const Value conjunct : conjuncts) {
      if (auto disjunction = conjunct.getDefiningOp<OrOp>())
        addFactored(disjunction, conditions);
      else
        conditions.insert(asCondition(conjunct));
    }
  }

private:
  Value truth(Operation *op, bool value) {
    return pool.constant(op->getLoc(), value);
  }

  /// Only booleans become constants. A join key that did would leave a cross
  /// product behind.
  Value rewrite(ColumnOp read) {
    if (logicalType(read.getType()).id != TypeId::Boolean)
      return {};
    const Facts known = facts.of(read);
    if (known.nullable || known.range.min != known.range.max)
      return {};
    return truth(read, known.range.min != 0);
  }

  Value rewrite(CompareOp op) {
    const Predicate predicate = op.getPredicate();
    if (asLiteral(op.getLhs()))
      return pool.compare(predicate, op.getLhs(), op.getRhs());
    if (const Value unwrapped = unwrapCast(op))
      return unwrapped;

    const Facts lhs = facts.of(op.getLhs());
    const Facts rhs = facts.of(op.getRhs());
    const LiteralAttr literal = asLiteral(op.getRhs());
    if (literal && literal.getNull() && !lhs.mayRaise)
      return predicate == Predicate::NotDistinct
                 ? pool.create<IsNullOp>(op.getLoc(), op.getLhs())
                 : pool.constant(op.getLoc(),
                                 plait::Value::nullOf(TypeId::Boolean));
    if (lhs.nullable || rhs.nullable)
      return {};
    if (predicate == Predicate::NotDistinct)
      return pool.compare(Predicate::Eq, op.getLhs(), op.getRhs());
    const std::optional<bool> outcome = decideByRanges(op);
    return outcome ? truth(op, *outcome) : Value();
  }

  /// The result of a comparison whose operands are not NULL, if it is certain.
  std::optional<bool> decideByRanges(CompareOp op) {
    const std::optional<Predicate> opposite = inverse(op.getPredicate());
    if (!opposite || !op.getLhs().getType().getLogical().isIntegerBacked() ||
        facts.of(op).mayRaise)
      return std::nullopt;
    const IntegerRange lhs = facts.of(op.getLhs()).range;
    const IntegerRange rhs = facts.of(op.getRhs()).range;
    if (alwaysHolds(op.getPredicate(), lhs, rhs))
      return true;
    if (alwaysHolds(*opposite, lhs, rhs))
      return false;
    return std::nullopt;
  }

  /// Narrows the literal instead of widening the value, which a scan can test.
  Value unwrapCast(CompareOp op) {
    auto cast = op.getLhs().getDefiningOp<CastOp>();
    if (!cast || !asLiteral(op.getRhs()) ||
        !isWidening(cast.getInput().getType().getLogical(),
                    cast.getType().getLogical()))
      return {};
    const Value narrow = pool.create<CastOp>(
        op.getLoc(), cast.getInput().getType(), op.getRhs());
    if (pool.create<CastOp>(op.getLoc(), op.getRhs().getType(), narrow) !=
        op.getRhs())
      return {};
    return pool.compare(op.getPredicate(), cast.getInput(), narrow);
  }

  Value rewrite(IsNullOp op) {
    const Facts input = facts.of(op.getInput());
    return input.nullable || input.mayRaise ? Value() : truth(op, false);
  }

  Value rewrite(NotOp op) {
    Operation *input = op.getInput().getDefiningOp();
    if (auto compare = dyn_cast<CompareOp>(input))
      if (const auto opposite = inverse(compare.getPredicate()))
        return pool.compare(*opposite, compare.getLhs(), compare.getRhs());
    if (auto negation = dyn_cast<NotOp>(input))
      return negation.getInput();
    if (!isa<AndOp, OrOp>(input))
      return {};
    const SmallVector<Value> negated =
        llvm::map_to_vector(input->getOperands(), [&](Value operand) {
          return pool.create<NotOp>(op.getLoc(), operand);
        });
    return isa<AndOp>(input) ? pool.anyOf(op.getLoc(), negated)
                             : pool.allOf(op.getLoc(), negated);
  }

  Value rewrite(AndOp op) {
    if (endsDecisively(op, false))
      return op.getInputs().back();
    return pool.allOf(op.getLoc(), SmallVector<Value>(op.getInputs()));
  }

  Value rewrite(OrOp op) {
    if (endsDecisively(op, true))
      return op.getInputs().back();
    return pool.anyOf(op.getLoc(), SmallVector<Value>(op.getInputs()));
  }

  /// Folding has already dropped all that follows a decisive input.
  bool endsDecisively(Operation *op, bool decisive) {
    return isLiterally(op->getOperands().back(), decisive) &&
           !facts.of(op->getResult(0)).mayRaise;
  }

  Value rewrite(CoalesceOp op) {
    const Value first = op.getInputs().front();
    return facts.of(first).nullable ? Value() : first;
  }

  Value rewrite(TryOp op) {
    return facts.of(op.getInput()).mayRaise ? Value() : op.getInput();
  }

  Value rewrite(CallOp op) {
    return op.getCallee() == "date_trunc" ? specializeTruncation(op)
                                          : specializeLike(op, pool);
  }

  /// The common units have kernels of their own.
  Value specializeTruncation(CallOp op) {
    const LiteralAttr name = asLiteral(op.getInputs().front());
    const std::optional<plait::TimeUnit> unit =
        name && !name.getNull() ? plait::timeUnitNamed(name.getBytes())
                                : std::nullopt;
    if (!unit)
      return {};
    const ValueRange moment = op.getInputs().drop_front();
    const std::string callee = "start_of_" + std::string(plait::nameOf(*unit));
    const plait::LogicalType type = logicalType(op.getType());
    if (moment.size() != 1 || !plait::findFunction(callee, {&type, 1}))
      return {};
    return pool.create<CallOp>(op.getLoc(), op.getType(), callee, moment);
  }

  /// Applies the rules that may turn NULL into false, or the reverse.
  Value asCondition(Value value) {
    if (asLiteral(value))
      return truth(value.getDefiningOp(), false);
    auto op = value.getDefiningOp<CompareOp>();
    if (!op)
      return value;
    if (op.getPredicate() == Predicate::NotDistinct &&
        !(facts.of(op.getLhs()).nullable && facts.of(op.getRhs()).nullable))
      return pool.compare(Predicate::Eq, op.getLhs(), op.getRhs());
    return decideByRanges(op).value_or(true) ? value : truth(op, false);
  }

  /// Appends `(a AND b) OR (a AND c)` as `a`, then `b OR c`.
  void addFactored(OrOp op, Conditions &conditions) {
    SmallVector<Conditions, 2> branches;
    for (const Value input : op.getInputs())
      addConjuncts(input, branches.emplace_back());
    Conditions common = branches.front();
    common.remove_if([&](Value conjunct) {
      return facts.of(conjunct).mayRaise ||
             !llvm::all_of(branches, [&](const Conditions &branch) {
               return branch.contains(conjunct);
             });
    });
    if (common.empty()) {
      conditions.insert(op);
      return;
    }

    SmallVector<Value> rests;
    for (Conditions &branch : branches) {
      branch.remove_if([&](Value value) { return common.contains(value); });
      rests.push_back(pool.allOf(op.getLoc(), branch.getArrayRef()));
    }
    for (const Value conjunct : common)
      addCondition(conjunct, conditions);
    addCondition(simplify(pool.anyOf(op.getLoc(), rests)), conditions);
  }

  ExpressionPool &pool;
  ExpressionFacts facts;
  DenseMap<Value, Value> simplified;
};

void simplifyRegion(Operation *op, const ColumnFacts &columns,
                    ExpressionPool &pool) {
  Simplifier simplifier(pool, columns);
  SmallVector<Value> values = pool.take(op->getRegion(0));
  for (Value &value : values)
    value = simplifier.simplify(value);
  if (isa<MapOp>(op))
    return ExpressionPool::put(op->getRegion(0), values);

  auto join = dyn_cast<JoinOp>(op);
  const Value test =
      join && join.getThreeValued() ? values.pop_back_val() : Value();
  Conditions conditions;
  for (const Value value : values)
    simplifier.addCondition(value, conditions);
  values = conditions.takeVector();
  if (test)
    values.push_back(test);
  ExpressionPool::put(op->getRegion(0), values);
}

struct SimplifyExpressions final
    : impl::SimplifyExpressionsBase<SimplifyExpressions> {
  void runOnOperation() override {
    PlanEditor plan(getOperation());
    FactAnalysis facts;
    for (Operation *op : plan.operators())
      if (op->getNumRegions() > 0 && !yielded(op->getRegion(0)).empty())
        simplifyRegion(op, facts.ofInputs(op), plan.pool);
  }
};

} // namespace
} // namespace mlir::rel
