#include "Translator.h"

namespace mlir::operate {
namespace {

using rel::JoinKind;
using sql::ColumnAttr;
using sql::ColumnFacts;
using sql::ColumnSet;

/// A join's conditions, as a hash table can test them.
class SplitConditions {
public:
  SplitConditions(rel::JoinOp op, const ColumnFacts &build,
                  const ColumnFacts &probe)
      : build(build), probe(probe) {
    const OperandRange conditions = sql::yielded(op.getConditions());
    // The test of an IN is a key only where it stands alone.
    const size_t candidates =
        conditions.size() -
        (op.getThreeValued() && conditions.size() > 1 ? 1 : 0);
    for (const auto [index, condition] : llvm::enumerate(conditions))
      if (index >= candidates || !takeAsKey(condition, /*mayRaise=*/false))
        residual.push_back(condition);
    // A key is computed for every row, and only the first condition sees all.
    if (buildKeys.empty() && candidates > 0 &&
        takeAsKey(residual.front(), /*mayRaise=*/true))
      residual.erase(residual.begin());
  }

  SmallVector<Value> buildKeys;
  SmallVector<Value> probeKeys;
  /// Of each build key; nullable only if NULL matches NULL.
  SmallVector<sql::Facts> keyFacts;
  SmallVector<Value> residual;
  bool nullMatchesNull = false;

private:
  static bool readsOnly(Value value, const ColumnFacts &side) {
    ColumnSet read;
    sql::collectColumns(value, read);
    return !read.empty() &&
           llvm::all_of(read, [&](ColumnAttr c) { return side.contains(c); });
  }

  bool takeAsKey(Value condition, bool mayRaise) {
    auto compare = condition.getDefiningOp<sql::CompareOp>();
    if (!compare || (compare.getPredicate() != sql::Predicate::Eq &&
                     compare.getPredicate() != sql::Predicate::NotDistinct))
      return false;
    Value built = compare.getLhs();
    Value probed = compare.getRhs();
    if (!readsOnly(built, build))
      std::swap(built, probed);
    if (!readsOnly(built, build) || !readsOnly(probed, probe))
      return false;
    sql::Facts facts = sql::ExpressionFacts(build).of(built);
    if (!mayRaise &&
        (facts.mayRaise || sql::ExpressionFacts(probe).of(probed).mayRaise))
      return false;

    const bool nullSafe = compare.getPredicate() == sql::Predicate::NotDistinct;
    facts.nullable &= nullSafe;
    nullMatchesNull |= nullSafe;
    buildKeys.push_back(built);
    probeKeys.push_back(probed);
    keyFacts.push_back(facts);
    return true;
  }

  const ColumnFacts &build;
  const ColumnFacts &probe;
};

/// Whether the result takes rows from the table after the probes.
bool needsFlags(rel::JoinOp op) {
  return op.getKind() == JoinKind::Full ||
         (op.getBuildLeft() && op.getKind() != JoinKind::Inner);
}

ProbeKind probeKindOf(rel::JoinOp op, const SplitConditions &split) {
  if (op.getBuildLeft() && !op.keepsRightColumns())
    return ProbeKind::Flag;
  switch (op.getKind()) {
  case JoinKind::Inner:
    return ProbeKind::Inner;
  case JoinKind::Left:
    return op.getBuildLeft() ? ProbeKind::Inner : ProbeKind::Outer;
  case JoinKind::Full:
    return ProbeKind::Outer;
  case JoinKind::Semi:
    return ProbeKind::Semi;
  case JoinKind::Anti:
    return ProbeKind::Anti;
  case JoinKind::Single:
    return ProbeKind::Single;
  case JoinKind::Mark:
    break;
  }
  if (op.getThreeValued() && !split.residual.empty())
    return ProbeKind::Any;
  return op.getThreeValued() && !split.nullMatchesNull ? ProbeKind::In
                                                       : ProbeKind::Mark;
}

/// Keeps the rows of a flagged table that belong in the join's result, with
/// NULL for the `absent` columns of the probe side.
void selectFlagged(OpenPipeline &pipeline, rel::JoinOp op, ColumnAttr flag,
                   ArrayRef<ColumnAttr> absent) {
  const Location loc = op.getLoc();
  if (op.getKind() != JoinKind::Mark)
    pipeline.filter(loc, [&](OpBuilder &b) -> SmallVector<Value> {
      const Value matched = sql::ColumnOp::create(b, loc, flag);
      if (op.getKind() == JoinKind::Semi)
        return {matched};
      return {sql::NotOp::create(b, loc, matched)};
    });
  pipeline.map(loc, absent, [&](OpBuilder &b) -> SmallVector<Value> {
    return llvm::map_to_vector(absent, [&](ColumnAttr column) {
      return sql::createConstant(
          b, loc, plait::Value::nullOf(column.getType().getLogical()));
    });
  });
}

} // namespace

Stream Translator::translateOp(rel::JoinOp op, Needed needed) {
  const Location loc = op.getLoc();
  const Value build = op.getBuildLeft() ? op.getLeft() : op.getRight();
  const Value probe = op.getBuildLeft() ? op.getRight() : op.getLeft();
  const SplitConditions split(op, facts.of(build).columns,
                              facts.of(probe).columns);
  const bool flagged = needsFlags(op);

  ColumnSet read = needed;
  for (const Value condition : split.residual)
    sql::collectColumns(condition, read);
  ColumnSet stored = within(build, read);
  op.collectReadColumns(read);

  // A key that is a column need not be stored again, unless it must come back
  // as NULL from a row that has no key.
  SmallVector<SlotAttr> keys;
  for (const auto [key, keyFacts] :
       llvm::zip(split.buildKeys, split.keyFacts)) {
    ColumnAttr column = sql::asColumn(key);
    if (!column || (flagged && slotOf(build, column).facts().nullable) ||
        !stored.remove(column))
      column = names.create("key", sql::logicalType(key.getType()));
    keys.push_back(SlotAttr::get(column, keyFacts));
  }
  const auto type = HashJoinContextType::get(
      context, SchemaAttr::get(context, SlotsAttr::get(context, keys),
                               slotsOf(build, stored.getArrayRef()), flagged));
  const Value table = plan.closeInto<HashJoinSourceOp>(
      translate(build, read), loc,
      [&](OpBuilder &b, Value worker) {
        return HashJoinInitOp::create(b, loc, type, worker);
      },
      [&](OpBuilder &b) {
        SmallVector<Value> inputs = cloneExpressions(b, split.buildKeys);
        inputs.append(readColumns(b, loc, stored.getArrayRef()));
        return inputs;
      });

  const ProbeKind kind = probeKindOf(op, split);
  Stream stream = translate(probe, read);
  for (OpenPipeline &pipeline : stream) {
    auto step = HashJoinProbeOp::create(
        pipeline.builder(), loc, pipeline.batch().getType(), kind,
        pipeline.batch(), pipeline.read(table),
        flagged ? ColumnAttr() : op.getMarkerAttr());
    sql::buildExpressions(step.getKeys(), loc, [&](OpBuilder &b) {
      return cloneExpressions(b, split.probeKeys);
    });
    sql::buildExpressions(step.getConditions(), loc, [&](OpBuilder &b) {
      return cloneExpressions(b, split.residual);
    });
    pipeline.advance(step);
    if (keys.empty())
      pipeline.expectRows(estimateRows(build) * estimateRows(probe));
  }
  if (!flagged)
    return stream;

  // Pipelines run in the order in which they are closed, so the table's own
  // rows come after every probe.
  if (kind == ProbeKind::Flag)
    for (OpenPipeline &pipeline : std::exchange(stream, {}))
      plan.close(std::move(pipeline), Value());
  const ColumnAttr flag = op.getMarker()
                              ? op.getMarkerAttr()
                              : names.create("matched", plait::TypeId::Boolean);
  stream.push_back(
      std::move(readState<HashJoinSinkOp>(table, loc, estimateRows(build), flag)
                    .front()));
  selectFlagged(stream.back(), op, flag, within(probe, needed).getArrayRef());
  return stream;
}

} // namespace mlir::operate
