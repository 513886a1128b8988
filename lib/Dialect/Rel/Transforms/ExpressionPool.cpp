#include "ExpressionPool.h"

using namespace mlir;
using namespace mlir::rel;
using namespace mlir::sql;

bool rel::isLiterally(Value value, bool truth) {
  const LiteralAttr literal = asLiteral(value);
  return literal && !literal.getNull() &&
         literal.getDatum().as<bool>() == truth;
}

static void addConjunctsOnce(Value condition, Conditions &conditions,
                             SmallPtrSetImpl<Operation *> &opened) {
  auto conjunction = condition.getDefiningOp<AndOp>();
  if (!conjunction && !isLiterally(condition, true))
    conditions.insert(condition);
  if (conjunction && opened.insert(conjunction).second)
    for (const Value input : conjunction.getInputs())
      addConjunctsOnce(input, conditions, opened);
}

void rel::addConjuncts(Value condition, Conditions &conditions) {
  SmallPtrSet<Operation *, 4> opened;
  addConjunctsOnce(condition, conditions, opened);
}

unsigned ExpressionPool::SameOp::getHashValue(Operation *op) {
  return llvm::hash_combine(op->getName(), op->hashProperties(),
                            llvm::hash_combine_range(op->getOperands()));
}

bool ExpressionPool::SameOp::isEqual(Operation *a, Operation *b) {
  if (a == b || b == getEmptyKey() || b == getTombstoneKey())
    return a == b;
  return a->getName() == b->getName() &&
         a->getResult(0).getType() == b->getResult(0).getType() &&
         llvm::equal(a->getOperands(), b->getOperands()) &&
         a->getName().compareOpProperties(a->getPropertiesStorage(),
                                          b->getPropertiesStorage());
}

ExpressionPool::ExpressionPool(MLIRContext *context) : builder(context) {
  builder.setInsertionPointToEnd(&block);
}

Value ExpressionPool::intern(Operation *op) {
  Operation *kept = *interned.insert(op).first;
  if (kept != op) {
    op->replaceAllUsesWith(kept);
    op->erase();
  }
  return kept->getResult(0);
}

Value ExpressionPool::foldAndIntern(Operation *op) {
  SmallVector<OpFoldResult, 1> folded;
  if (isa<ConstantOp>(op) || failed(op->fold(folded)) || folded.empty())
    return intern(op);
  const Location loc = op->getLoc();
  op->erase();
  if (const auto value = dyn_cast<Value>(folded.front()))
    return value;
  const auto literal = cast<LiteralAttr>(cast<Attribute>(folded.front()));
  return create<ConstantOp>(loc, literal.getType(), literal);
}

SmallVector<Value> ExpressionPool::take(Region &region) {
  for (Operation &op :
       llvm::make_early_inc_range(region.front().without_terminator())) {
    op.moveBefore(&block, block.end());
    intern(&op);
  }
  SmallVector<Value> values = yielded(region);
  region.getBlocks().clear();
  return values;
}

void ExpressionPool::put(Region &region, ArrayRef<Value> values) {
  OpBuilder builder = OpBuilder::atBlockBegin(&region.emplaceBlock());
  IRMapping copies;
  YieldOp::create(builder, region.getLoc(),
                  llvm::map_to_vector(values, [&](Value value) {
                    return cloneExpression(builder, value, copies);
                  }));
}

Value ExpressionPool::read(Location loc, ColumnAttr column) {
  return intern(ColumnOp::create(builder, loc, column.getType(), column));
}

Value ExpressionPool::constant(Location loc, const plait::Value &value) {
  return intern(createConstant(builder, loc, value).getDefiningOp());
}

Value ExpressionPool::compare(Predicate predicate, Value lhs, Value rhs) {
  if (asLiteral(lhs))
    return create<CompareOp>(lhs.getLoc(), mirrored(predicate), rhs, lhs);
  return create<CompareOp>(lhs.getLoc(), predicate, lhs, rhs);
}

Value ExpressionPool::compare(Location loc, Predicate predicate, ColumnAttr lhs,
                              ColumnAttr rhs) {
  return compare(predicate, read(loc, lhs), read(loc, rhs));
}

Value ExpressionPool::coalesce(Value first, Value second) {
  return create<CoalesceOp>(first.getLoc(), first.getType(),
                            ValueRange{first, second});
}

template <typename Connective>
static SmallVector<Value> flatten(ArrayRef<Value> inputs) {
  Conditions flat;
  for (const Value input : inputs) {
    if (auto nested = input.getDefiningOp<Connective>())
      flat.insert_range(nested.getInputs());
    else
      flat.insert(input);
  }
  return flat.takeVector();
}

Value ExpressionPool::allOf(Location loc, ArrayRef<Value> inputs) {
  if (inputs.empty())
    return constant(loc, true);
  return create<AndOp>(loc, inputs.front().getType(), flatten<AndOp>(inputs));
}

/// Adds the literals that make `test`, an `eq` or an IN, true of `subject`.
static bool collectAccepted(Value test, Value subject,
                            llvm::SetVector<LiteralAttr> &literals) {
  if (auto in = test.getDefiningOp<InOp>()) {
    literals.insert_range(in.getValues());
    return in.getInput() == subject;
  }
  auto compare = test.getDefiningOp<CompareOp>();
  if (!compare || compare.getPredicate() != Predicate::Eq ||
      compare.getLhs() != subject)
    return false;
  const LiteralAttr literal = asLiteral(compare.getRhs());
  literals.insert(literal);
  return literal && !literal.getNull() &&
         literal.getType() == subject.getType();
}

Value ExpressionPool::tryMergeIntoIn(Location loc,
                                     ArrayRef<Value> alternatives) {
  Operation *first = alternatives.front().getDefiningOp();
  if (alternatives.size() == 1 || !isa<CompareOp, InOp>(first))
    return {};
  const Value subject = first->getOperand(0);
  llvm::SetVector<LiteralAttr> literals;
  for (const Value alternative : alternatives)
    if (!collectAccepted(alternative, subject, literals))
      return {};
  return create<InOp>(
      loc, first->getResult(0).getType(), subject,
      LiteralsAttr::get(loc.getContext(), literals.getArrayRef()));
}

Value ExpressionPool::anyOf(Location loc, ArrayRef<Value> inputs) {
  const SmallVector<Value> flat = flatten<OrOp>(inputs);
  if (const Value in = tryMergeIntoIn(loc, flat))
    return in;
  return create<OrOp>(loc, flat.front().getType(), flat);
}

Value ExpressionPool::withOperands(Value value, ArrayRef<Value> operands) {
  Operation *op = value.getDefiningOp();
  // An op that was taken from a region may still fold.
  if (llvm::equal(op->getOperands(), operands) &&
      llvm::none_of(operands, asLiteral))
    return value;
  Operation *copy = builder.cloneWithoutRegions(*op);
  copy->setOperands(operands);
  return foldAndIntern(copy);
}

Value ExpressionPool::substitute(Value value, Substitution &substitution) {
  if (const ColumnAttr column = asColumn(value))
    return substitution.columns.lookup_or(column, value);
  if (const Value known = substitution.rewritten.lookup(value))
    return known;
  const OperandRange before = value.getDefiningOp()->getOperands();
  const SmallVector<Value> after = llvm::map_to_vector(
      before, [&](Value operand) { return substitute(operand, substitution); });
  const Value result =
      llvm::equal(before, after) ? value : withOperands(value, after);
  return substitution.rewritten[value] = result;
}

ArrayRef<ColumnAttr> ExpressionPool::columnsOf(Value value) {
  const auto [entry, isNew] = columnsRead.try_emplace(value);
  if (isNew) {
    ColumnSet columns;
    collectColumns(value, columns);
    entry->second = columns.getArrayRef().copy(columnLists);
  }
  return entry->second;
}

unsigned ExpressionPool::depthOf(Value value) {
  if (const unsigned known = depths.lookup(value))
    return known;
  unsigned deepest = 0;
  for (const Value operand : value.getDefiningOp()->getOperands())
    deepest = std::max(deepest, depthOf(operand));
  return depths[value] = deepest + 1;
}

Value ExpressionPool::trySubstitute(Value value, Substitution &substitution) {
  constexpr unsigned kMaxDepth = 256;
  const Value result = substitute(value, substitution);
  if (result != value && depthOf(result) > std::max(kMaxDepth, depthOf(value)))
    return {};
  return result;
}
