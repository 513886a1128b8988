#include "Implications.h"
#include "JoinConditions.h"
#include "PlanEditor.h"
#include "plait/Dialect/Rel/Analysis/Comparisons.h"
#include "plait/Dialect/Rel/Transforms/Passes.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::rel {
#define GEN_PASS_DEF_PUSHCONDITIONS
#include "plait/Dialect/Rel/Transforms/Passes.h.inc"

namespace {

using sql::ColumnAttr;

bool containsJoin(Value relation) {
  Operation *op = relation.getDefiningOp();
  return isa<JoinOp>(op) || (!isa<ReferenceOp>(op) &&
                             llvm::any_of(op->getOperands(), containsJoin));
}

/// Walks down a query with the conditions that its rows must pass. Each method
/// gives the relation that replaces the operator and those `pending`.
class Pusher {
public:
  Pusher(QueryOp query, bool intoShared)
      : plan(query), pool(plan.pool), errors(plan.operators()),
        placer(pool, errors), intoShared(intoShared) {}

  void run() {
    const SmallVector<Operation *> operators = plan.operators();
    pushIntoInputs(plan.output(), {});
    // From the top, so that all of a relation's readers have been seen.
    for (Operation *op : llvm::reverse(operators)) {
      const SmallVector<Reader> own = readers.lookup(op);
      if (own.empty())
        continue;
      const Value pushed = push(op->getResult(0), keptByAny(own));
      for (const Reader &reader : own)
        reader.reference->setOperand(0, pushed);
    }
  }

private:
  struct Reader {
    ReferenceOp reference;
    /// Harmless conditions on single columns, by the shared relation's names.
    llvm::MapVector<ColumnAttr, SmallVector<Value>> tests;
  };

  Value pushInto(ReferenceOp reference, const Conditions &pending) {
    Reader reader{reference};
    for (const Value condition : pending) {
      const ArrayRef<ColumnAttr> read = pool.columnsOf(condition);
      if (!intoShared || read.size() != 1 || errors.mayRaise(condition))
        continue;
      for (const auto [column, source] :
           llvm::zip(reference.getColumns(), reference.getSources())) {
        if (column != read.front())
          continue;
        Substitution renaming;
        renaming.columns[column] = pool.read(reference.getLoc(), source);
        reader.tests[source].push_back(pool.substitute(condition, renaming));
      }
    }
    readers[reference.getInput().getDefiningOp()].push_back(std::move(reader));
    return plan.filter(reference, pending.getArrayRef());
  }

  /// For each column that all readers test, that it passes one's tests.
  Conditions keptByAny(ArrayRef<Reader> all) {
    Conditions conditions;
    for (const auto &[column, tests] : all.front().tests) {
      const Location loc = tests.front().getLoc();
      Conditions choices;
      const bool isTestedByAll = llvm::all_of(all, [&](const Reader &reader) {
        if (!reader.tests.contains(column))
          return false;
        choices.insert(pool.allOf(loc, reader.tests.lookup(column)));
        return true;
      });
      if (isTestedByAll)
        addConjuncts(pool.anyOf(loc, choices.getArrayRef()), conditions);
    }
    return conditions;
  }

  Value push(Value relation, const Conditions &pending) {
    // TRUE is never pending, so a literal is FALSE or NULL.
    if (llvm::any_of(pending, sql::asLiteral))
      return plan.values(relation.getLoc(), columnsOf(relation).getArrayRef(),
                         {});
    return llvm::TypeSwitch<Operation *, Value>(relation.getDefiningOp())
        .Case<ScanOp, FilterOp, MapOp, JoinOp, AggregateOp, SortOp, UnionOp,
              WindowOp, ExpandOp, ReferenceOp>(
            [&](auto op) { return pushInto(op, pending); })
        .Default([&](Operation *op) {
          return pushPast(op, pending, [](ColumnAttr) { return false; });
        });
  }

  void pushIntoInputs(Operation *op, const Conditions &pending) {
    plan.rewriteInputs(op, [&](Value input) { return push(input, pending); });
  }

  /// Lets those conditions past `op` that read some columns, all of which
  /// `passes`. One that may raise overtakes no other.
  Value pushPast(Operation *op, const Conditions &pending,
                 function_ref<bool(ColumnAttr)> passes,
                 Substitution substitution = Substitution()) {
    Conditions below;
    SmallVector<Value> above;
    for (const Value condition : pending) {
      const ArrayRef<ColumnAttr> read = pool.columnsOf(condition);
      const Value lowered = !read.empty() && llvm::all_of(read, passes)
                                ? pool.trySubstitute(condition, substitution)
                                : Value();
      if (lowered && (above.empty() || !errors.mayRaise(lowered)))
        addConjuncts(lowered, below);
      else
        above.push_back(condition);
    }
    pushIntoInputs(op, below);
    return plan.filter(op->getResult(0), above);
  }

  /// A scan cannot test an OR, but it can test the INs that one implies.
  Value pushInto(ScanOp scan, const Conditions &pending) {
    Conditions conditions;
    for (const Value condition : pending) {
      if (condition.getDefiningOp<sql::OrOp>())
        for (const ColumnAttr column : pool.columnsOf(condition))
          if (const Value in = impliedIn(condition, column))
            conditions.insert(in);
      conditions.insert(condition);
    }
    return plan.filter(scan, conditions.getArrayRef());
  }

  Value impliedIn(Value condition, ColumnAttr column) {
    const Value implied = impliedByBranches(
        condition, [&](Value test) { return testedColumn(test) == column; },
        pool);
    return implied && implied.getDefiningOp<sql::InOp>() ? implied : Value();
  }

  Value pushInto(FilterOp filter, const Conditions &pending) {
    Conditions conditions;
    for (const Value condition : pool.take(filter.getConditions()))
      addConjuncts(condition, conditions);
    conditions.insert_range(pending);
    return push(filter.getInput(), conditions);
  }

  /// To pass a map, a condition must compute for itself the columns that it
  /// reads of it. That is free for a copy or a literal, and otherwise pays only
  /// to get beneath a join.
  Value pushInto(MapOp map, const Conditions &pending) {
    sql::ColumnSet opaque(llvm::from_range, map.getColumns());
    const auto isOpaque = [&](ColumnAttr c) { return opaque.contains(c); };
    Substitution substitution;
    if (llvm::any_of(pending, [&](Value condition) {
          return llvm::any_of(pool.columnsOf(condition), isOpaque);
        })) {
      const bool overJoin = containsJoin(map.getInput());
      const SmallVector<Value> values = pool.take(map.getExpressions());
      ExpressionPool::put(map.getExpressions(), values);
      for (const auto [column, value] : llvm::zip(map.getColumns(), values))
        if (sql::asColumn(value) || sql::asLiteral(value) ||
            (overJoin && !errors.mayRaise(value)))
          substitution.columns[column] = value;
      opaque.remove_if(
          [&](ColumnAttr c) { return substitution.columns.contains(c); });
    }
    return pushPast(map, pending, std::not_fn(isOpaque),
                    std::move(substitution));
  }

  Value pushInto(AggregateOp aggregate, const Conditions &pending) {
    return pushPast(aggregate, pending, [&](ColumnAttr column) {
      return llvm::is_contained(aggregate.getKeys(), column);
    });
  }

  /// A limit is blind to conditions that drop the runs it counts in whole.
  Value pushInto(SortOp sort, const Conditions &pending) {
    const bool keepsAll = !sort.getLimit() && sort.getOffset() == 0;
    return pushPast(sort, pending, [&](ColumnAttr column) {
      return keepsAll || llvm::any_of(sort.getKeys().take_front(sort.getPer()),
                                      [&](SortKeyAttr key) {
                                        return key.getColumn() == column;
                                      });
    });
  }

  /// The highest number that passes `pending`, if `window` only numbers rows.
  static std::optional<int64_t> lastRowNumber(WindowOp window,
                                              const Conditions &pending) {
    const ArrayRef<sql::WindowAttr> calls = window.getCalls();
    if (calls.size() != 1 || calls[0].getFunction() != "row_number")
      return std::nullopt;
    plait::IntegerRange numbers{1, INT64_MAX};
    for (const Value condition : pending)
      if (auto compare = condition.getDefiningOp<sql::CompareOp>();
          compare && sql::asColumn(compare.getLhs()) == calls[0].getResult())
        numbers = passingRange(compare, numbers).value_or(numbers);
    return numbers.max < INT64_MAX ? std::optional<int64_t>(numbers.max)
                                   : std::nullopt;
  }

  /// A sort that keeps the first `count` rows of each partition.
  Value firstOfEach(WindowOp window, int64_t count) {
    SmallVector<SortKeyAttr> keys;
    for (const ColumnAttr column : window.getPartition())
      keys.push_back(plan.builder.getAttr<SortKeyAttr>(column, false, false));
    llvm::append_range(keys, window.getOrder());
    const IntegerAttr limit = plan.builder.getI64IntegerAttr(count);
    if (keys.empty())
      return LimitOp::create(plan.builder, window.getLoc(), window.getInput(),
                             limit, uint64_t{0});
    return SortOp::create(plan.builder, window.getLoc(), window.getInput(),
                          plan.builder.getAttr<SortKeysAttr>(keys), limit, 0,
                          window.getPartition().size());
  }

  Value pushInto(WindowOp window, const Conditions &pending) {
    const std::optional<int64_t> last = lastRowNumber(window, pending);
    if (last == 1)
      return push(plan.map(firstOfEach(window, 1),
                           {{window.getCalls().front().getResult(),
                             pool.constant(window.getLoc(), int64_t{1})}}),
                  pending);
    // An earlier run of this pass may have put the sort there.
    if (last && !isa<SortOp, LimitOp>(window.getInput().getDefiningOp()))
      window.getInputMutable().set(firstOfEach(window, *last));
    return pushPast(window, pending, [&](ColumnAttr column) {
      return llvm::is_contained(window.getPartition(), column);
    });
  }

  /// A row without copies must not come to raise an error.
  Value pushInto(ExpandOp expand, const Conditions &pending) {
    const bool harmless =
        llvm::none_of(pending, [&](Value c) { return errors.mayRaise(c); });
    return pushPast(expand, pending, [&](ColumnAttr column) {
      return harmless && column != expand.getIndex();
    });
  }

  Value pushInto(UnionOp op, const Conditions &pending) {
    for (const auto [input, sources] :
         llvm::zip(op->getOpOperands(), op.getSources())) {
      Substitution substitution;
      if (!pending.empty())
        for (const auto [column, source] :
             llvm::zip(op.getColumns(), sources.getValue()))
          substitution.columns[column] = pool.read(op.getLoc(), source);
      Conditions conditions;
      for (const Value condition : pending)
        addConjuncts(pool.substitute(condition, substitution), conditions);
      input.set(push(input.get(), conditions));
    }
    return op;
  }

  Value pushInto(JoinOp join, const Conditions &pending) {
    if (const Value resolved = resolveMarker(join, pending))
      return push(resolved, pending);
    const Placement placement = placer.place(
        join, pool.take(join.getConditions()), pending.getArrayRef());
    ExpressionPool::put(join.getConditions(), placement.within);
    join.getLeftMutable().set(push(join.getLeft(), placement.left));
    join.getRightMutable().set(push(join.getRight(), placement.right));
    return plan.filter(join, placement.above.getArrayRef());
  }

  /// Where `pending` fixes the marker of a mark join, gives a semi or an anti
  /// join under a map that defines the marker for its other readers.
  Value resolveMarker(JoinOp join, const Conditions &pending) {
    if (join.getKind() != JoinKind::Mark)
      return {};
    const Location loc = join.getLoc();
    const ColumnAttr marker = join.getMarkerAttr();
    const Value marked = pool.read(loc, marker);
    const bool isSemi = pending.contains(marked);
    if (!isSemi && !pending.contains(pool.create<sql::NotOp>(loc, marked)))
      return {};
    if (!isSemi && join.getThreeValued() && !countNullAsPartner(join))
      return {};
    join.setKind(isSemi ? JoinKind::Semi : JoinKind::Anti);
    join.setThreeValued(false);
    join.removeMarkerAttr();
    return plan.map(join, {{marker, pool.constant(loc, isSemi)}});
  }

  /// NOT IN is an anti join in which a NULL test makes a partner. That test is
  /// no hash key, so it is better left alone where it is the only condition.
  bool countNullAsPartner(JoinOp join) {
    if (sql::yielded(join.getConditions()).size() == 1)
      return false;
    SmallVector<Value> own = pool.take(join.getConditions());
    own.back() = pool.coalesce(own.back(), pool.constant(join.getLoc(), true));
    ExpressionPool::put(join.getConditions(), own);
    return true;
  }

  PlanEditor plan;
  ExpressionPool &pool;
  ErrorAnalysis errors;
  ConditionPlacer placer;
  bool intoShared;
  DenseMap<Operation *, SmallVector<Reader>> readers;
};

struct PushConditions final : impl::PushConditionsBase<PushConditions> {
  using Base::Base;

  void runOnOperation() override { Pusher(getOperation(), intoShared).run(); }
};

} // namespace
} // namespace mlir::rel
