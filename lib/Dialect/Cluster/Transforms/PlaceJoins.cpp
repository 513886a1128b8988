#include "Placer.h"
#include "plait/Dialect/Rel/Analysis/Uniqueness.h"

namespace mlir::cluster {

using rel::JoinKind;
using sql::ColumnAttr;
using sql::ColumnSet;

static bool readsOnly(Value value, const sql::ColumnFacts &side) {
  ColumnSet read;
  sql::collectColumns(value, read);
  return !read.empty() &&
         llvm::all_of(read, [&](ColumnAttr c) { return side.contains(c); });
}

/// Whether the join stands for a subquery in a filter or a projection, which
/// keep the order of their rows.
static bool keepsLeftOrder(rel::JoinOp op) {
  return !op.getBuildLeft() && op.getKind() != JoinKind::Inner &&
         op.getKind() != JoinKind::Full &&
         (op.getKind() != JoinKind::Left || rel::hasAtMostOnePartner(op));
}

/// The positions among `keys` of those that `side` is hashed by, in the order
/// of its hash; none if it is hashed by anything else.
static SmallVector<size_t> findHashed(const Placed &side,
                                      ArrayRef<Value> keys) {
  SmallVector<size_t> positions;
  for (const auto &equal : side.hashedBy) {
    const auto *found = llvm::find_if(keys, [&](Value key) {
      return llvm::is_contained(equal, sql::asColumn(key));
    });
    if (found == keys.end())
      return {};
    positions.push_back(found - keys.begin());
  }
  return positions;
}

Placer::JoinKeys Placer::keysOf(rel::JoinOp op) {
  // A NULL on the right bears on every row of the left.
  if (op.getThreeValued())
    return {};
  const sql::ColumnFacts &left = exchanges.facts.of(op.getLeft()).columns;
  const sql::ColumnFacts &right = exchanges.facts.of(op.getRight()).columns;
  JoinKeys keys;
  for (const auto [index, condition] :
       llvm::enumerate(sql::yielded(op.getConditions()))) {
    sql::CompareOp equality = rel::asEquality(condition);
    if (!equality)
      continue;
    Value lhs = equality.getLhs();
    Value rhs = equality.getRhs();
    if (!readsOnly(lhs, left))
      std::swap(lhs, rhs);
    // A key is computed for every row, and only the first condition sees all.
    if (readsOnly(lhs, left) && readsOnly(rhs, right) &&
        (index == 0 || !errors.mayRaise(condition))) {
      keys.left.push_back(lhs);
      keys.right.push_back(rhs);
    }
  }
  return keys;
}

bool Placer::suitsBroadcast(Value side, Value other,
                            const Demand &demand) const {
  // Partitioning would move the other side too, and lose its scan the filter of
  // the join's keys. Against a far larger side, that is worth some memory.
  constexpr double kFarLarger = 4;
  constexpr double kFurtherRoom = 32;
  const bool isDwarfed =
      rowsOf(side) * options.workers * kFarLarger <= rowsOf(other);
  return bytesOf(side, demand.columns) <=
         options.broadcastLimit * (isDwarfed ? kFurtherRoom : 1);
}

Placed Placer::hashBy(Placed side, ArrayRef<Value> keys, const Demand &demand) {
  SmallVector<ColumnAttr> columns;
  for (const Value key : keys) {
    columns.push_back(sql::asColumn(key));
    if (columns.back())
      continue;
    columns.back() = plan.newColumn("key", sql::logicalType(key.getType()));
    auto map =
        rel::MapOp::create(plan.builder, key.getLoc(), side.rows.getType(),
                           side.rows, plan.list(columns.back()));
    // Whether an error counts is for the join to say.
    sql::buildExpressions(
        map.getExpressions(), key.getLoc(), [&](OpBuilder &builder) {
          IRMapping copies;
          return SmallVector<Value>{
              sql::TryOp::create(builder, key.getLoc(),
                                 sql::cloneExpression(builder, key, copies))};
        });
    side.rows = map;
  }
  return exchanges.hash(side, demand.columns, columns);
}

Placed Placer::partition(rel::JoinOp op, const JoinKeys &keys, Placed left,
                         Placed right, const Demand &demand) {
  // A side that is hashed by some of the keys stays, and the other follows it.
  const SmallVector<size_t> ofLeft = findHashed(left, keys.left);
  const SmallVector<size_t> ofRight = findHashed(right, keys.right);
  SmallVector<size_t> chosen = ofLeft.empty() ? ofRight : ofLeft;
  if (chosen.empty())
    llvm::append_range(chosen, llvm::seq(keys.left.size()));
  const auto pick = [&](ArrayRef<Value> all) {
    return llvm::map_to_vector(chosen, [&](size_t i) { return all[i]; });
  };
  if (chosen != ofLeft)
    left = hashBy(left, pick(keys.left), demand);
  if (chosen != ofRight)
    right = hashBy(right, pick(keys.right), demand);
  op->setOperands({left.rows, right.rows});

  // The NULLs that pad a side lie in any part.
  Placed joined{op, Site::Spread};
  if (op.getKind() != JoinKind::Full)
    joined.hashedBy = left.hashedBy;
  if (op.getKind() == JoinKind::Inner)
    for (auto [equal, more] : llvm::zip(joined.hashedBy, right.hashedBy))
      equal.append(more);
  return joined;
}

Placed Placer::placeOp(rel::JoinOp op, const Demand &demand) {
  const JoinKind kind = op.getKind();
  const JoinKeys keys = keysOf(op);
  const bool keepsOrder = demand.ordered && keepsLeftOrder(op);
  const bool mayStop = demand.stops && kind != JoinKind::Full &&
                       (kind == JoinKind::Inner || !op.getBuildLeft());
  const Demand built{demand.columns, /*ordered=*/false};
  const Demand probing{demand.columns, demand.ordered, mayStop};
  Placed sides[] = {place(op.getLeft(), op.getBuildLeft() ? built : probing),
                    place(op.getRight(), op.getBuildLeft() ? probing : built)};
  auto &[left, right] = sides;
  if (mayStop || (!left.isSpread() && !right.isSpread()))
    return unite(op, sides, demand, "a limit stops its join");
  if (kind == JoinKind::Full && keys.left.empty())
    return unite(op, sides, demand, "a full join without keys");

  const SmallVector<size_t> hashed = findHashed(left, keys.left);
  const bool areAligned =
      !hashed.empty() && hashed == findHashed(right, keys.right);
  if (kind == JoinKind::Full || areAligned)
    return partition(op, keys, left, right, demand);

  const bool sendsLeft = kind == JoinKind::Inner && right.isSpread() &&
                         rowsOf(left.rows) < rowsOf(right.rows);
  Placed &sent = sendsLeft ? left : right;
  Placed &kept = sendsLeft ? right : left;
  if (!keys.left.empty() && !keepsOrder &&
      !suitsBroadcast(sent.rows, kept.rows, demand))
    return partition(op, keys, left, right, demand);
  if (!kept.isSpread())
    return unite(op, sides, demand, "a join whose other side is whole");
  sent = exchanges.broadcast(sent, demand.columns);
  op->setOperands({left.rows, right.rows});
  kept.rows = op;
  return kept;
}

} // namespace mlir::cluster
