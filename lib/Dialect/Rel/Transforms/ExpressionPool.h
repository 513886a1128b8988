#pragma once

#include "plait/Dialect/Rel/Analysis/Comparisons.h"

namespace mlir::rel {

/// Conditions in the order in which they are tested, each once.
using Conditions = llvm::SmallSetVector<Value, 8>;

/// Appends `condition`, or its conjuncts if it is an AND. TRUE has none.
void addConjuncts(Value condition, Conditions &conditions);

/// Whether `value` is the literal TRUE, or FALSE.
bool isLiterally(Value value, bool truth);

/// Expressions to put in place of columns.
struct Substitution {
  DenseMap<sql::ColumnAttr, Value> columns;
  /// Results so far, which keep the work linear where operands are shared.
  DenseMap<Value, Value> rewritten;
};

/// Holds expressions while they belong to no operator. It folds each and keeps
/// it once, so equal expressions are the same `Value`. All values given to a
/// pool must be its own.
class ExpressionPool {
public:
  explicit ExpressionPool(MLIRContext *context);

  /// Empties an expression region, and gives what it yielded.
  SmallVector<Value> take(Region &region);
  /// Fills an empty region with copies of `values`.
  static void put(Region &region, ArrayRef<Value> values);

  template <typename Op, typename... Arguments>
  Value create(Location loc, Arguments &&...arguments) {
    return foldAndIntern(
        Op::create(builder, loc, std::forward<Arguments>(arguments)...));
  }
  Value read(Location loc, sql::ColumnAttr column);
  Value constant(Location loc, const plait::Value &value);
  /// Puts a literal on the right.
  Value compare(sql::Predicate predicate, Value lhs, Value rhs);
  Value compare(Location loc, sql::Predicate predicate, sql::ColumnAttr lhs,
                sql::ColumnAttr rhs);
  Value coalesce(Value first, Value second);
  /// A flat AND.
  Value allOf(Location loc, ArrayRef<Value> inputs);
  /// A flat OR, or an IN where the inputs all set one value against literals.
  Value anyOf(Location loc, ArrayRef<Value> inputs);

  /// The op of `value`, applied to other operands.
  Value withOperands(Value value, ArrayRef<Value> operands);
  Value substitute(Value value, Substitution &substitution);
  /// The same, but null if that would make a deep expression deeper. Repeated
  /// substitution could otherwise overflow the stack of each later walk.
  Value trySubstitute(Value value, Substitution &substitution);

  /// The columns that `value` depends on. They last as long as the pool.
  ArrayRef<sql::ColumnAttr> columnsOf(Value value);

private:
  /// Compares ops by name, attributes, operands and type.
  struct SameOp : DenseMapInfo<Operation *> {
    static unsigned getHashValue(Operation *op);
    static bool isEqual(Operation *a, Operation *b);
  };

  Value foldAndIntern(Operation *op);
  Value intern(Operation *op);
  unsigned depthOf(Value value);
  Value tryMergeIntoIn(Location loc, ArrayRef<Value> alternatives);

  Block block;
  OpBuilder builder;
  DenseSet<Operation *, SameOp> interned;
  llvm::BumpPtrAllocator columnLists;
  DenseMap<Value, ArrayRef<sql::ColumnAttr>> columnsRead;
  DenseMap<Value, unsigned> depths;
};

} // namespace mlir::rel
