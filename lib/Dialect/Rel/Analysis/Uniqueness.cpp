#include "plait/Dialect/Rel/Analysis/Uniqueness.h"

#include "plait/Dialect/Rel/Analysis/Comparisons.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::rel;
using sql::ColumnAttr;
using sql::ColumnSet;

/// Adds the columns of `relation` that `conditions` equate with something that
/// is the same for all its rows.
static void collectFixed(ValueRange conditions, Value relation,
                         ColumnSet &fixed) {
  const ColumnSet own = columnsOf(relation);
  const auto fix = [&](Value side, Value other) {
    if (!own.contains(sql::asColumn(side)))
      return;
    ColumnSet read;
    sql::collectColumns(other, read);
    if (llvm::none_of(read, [&](ColumnAttr c) { return own.contains(c); }))
      fixed.insert(sql::asColumn(side));
  };
  for (const Value condition : conditions) {
    if (sql::CompareOp equality = asEquality(condition)) {
      fix(equality.getLhs(), equality.getRhs());
      fix(equality.getRhs(), equality.getLhs());
    }
  }
}

/// Whether no two rows of `relation` agree on all of `fixed`.
static bool isUniqueOn(Value relation, ColumnSet fixed) {
  const auto isFixed = [&](ColumnAttr c) { return fixed.contains(c); };
  return llvm::TypeSwitch<Operation *, bool>(relation.getDefiningOp())
      .Case([](ScanOp op) { return op.getExact() && op.getRows() <= 1; })
      .Case([](ValuesOp op) { return op.getRows().size() <= 1; })
      .Case([&](AggregateOp op) { return llvm::all_of(op.getKeys(), isFixed); })
      .Case([&](MapOp op) { return isUniqueOn(op.getInput(), fixed); })
      .Case([&](FilterOp op) {
        collectFixed(sql::yielded(op.getConditions()), op.getInput(), fixed);
        return isUniqueOn(op.getInput(), fixed);
      })
      .Case([&](LimitOp op) {
        return op.getLimit() == 1U || isUniqueOn(op.getInput(), fixed);
      })
      .Case([&](SortOp op) {
        const bool isOneRun =
            llvm::all_of(op.getKeys().take_front(op.getPer()),
                         [&](SortKeyAttr k) { return isFixed(k.getColumn()); });
        return (isOneRun && op.getLimit() == 1U) ||
               isUniqueOn(op.getInput(), fixed);
      })
      .Case([&](JoinOp op) {
        return op.getKind() != JoinKind::Full &&
               isUniqueOn(op.getLeft(), fixed) &&
               (!op.keepsRightColumns() || op.getKind() == JoinKind::Single ||
                hasAtMostOnePartner(op));
      })
      .Default(false);
}

bool rel::hasAtMostOnePartner(JoinOp join) {
  ColumnSet keys;
  collectFixed(sql::yielded(join.getConditions()), join.getRight(), keys);
  return isUniqueOn(join.getRight(), std::move(keys));
}
