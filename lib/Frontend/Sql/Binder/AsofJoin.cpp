#include "Binder.h"

// In an ASOF join, each right row is the nearest from its own time up to that
// of the next. So it is an ordinary join on that range.

namespace plait::frontend {
namespace {

using sql::Predicate;

/// `left predicate right`, each of which reads only that side.
struct Match {
  Predicate predicate;
  Scalar left;
  Scalar right;
};

class Sides {
public:
  Sides(RelationBuilder &relations, Relation left, Relation right)
      : relations(relations), left(rel::columnsOf(left)),
        right(rel::columnsOf(right)) {}

  bool readsLeft(Scalar value) const { return reads(value, left); }
  bool readsRight(Scalar value) const { return reads(value, right); }

  std::optional<Match> match(Scalar condition) const {
    auto comparison = condition.getDefiningOp<sql::CompareOp>();
    if (!comparison || comparison.getPredicate() == Predicate::Ne)
      return std::nullopt;
    Match found{comparison.getPredicate(), comparison.getLhs(),
                comparison.getRhs()};
    if (readsRight(found.left))
      found = {sql::mirrored(found.predicate), found.right, found.left};
    if (readsRight(found.left) || readsLeft(found.right))
      return std::nullopt;
    return found;
  }

private:
  bool reads(Scalar value, const sql::ColumnSet &side) const {
    return llvm::any_of(
        relations.dependenciesOf(value),
        [&](ColumnAttr column) { return side.contains(column); });
  }

  RelationBuilder &relations;
  sql::ColumnSet left;
  sql::ColumnSet right;
};

/// A value that no other of its type passes. Null where we know of none.
Scalar endOf(ScalarBuilder &b, LogicalType type, bool greatest) {
  using Limits = std::numeric_limits<double>;
  if (type.isIntegerBacked())
    return b.constant(
        {type, Datum::of(greatest ? type.range().max : type.range().min)});
  if (type.isFloat())
    return b.constant({type, Datum::of(greatest ? Limits::quiet_NaN()
                                                : -Limits::infinity())});
  // No character of UTF-8 starts with that byte.
  return type.id == TypeId::Text ? b.constant(greatest ? "\xFF" : "")
                                 : Scalar();
}

/// Conditions that the left time has not reached `next`. The hash join can
/// search by the first, which is a plain inequality.
Scalars shortOf(ScalarBuilder &b, const Match &time, Scalar next, bool rising) {
  const bool strict =
      time.predicate == Predicate::Gt || time.predicate == Predicate::Lt;
  const Predicate upTo = rising ? Predicate::Le : Predicate::Ge;
  const Predicate before = rising ? Predicate::Lt : Predicate::Gt;
  Scalars conditions;
  if (const Scalar end = endOf(b, typeOf(next), rising))
    conditions.push_back(
        compare(b, upTo, time.left, callFunction(b, "coalesce", {next, end})));
  conditions.push_back(b.anyOf(
      {b.isNull(next), compare(b, strict ? upTo : before, time.left, next)}));
  return conditions;
}

} // namespace

/// Gives the condition under which only the nearest row of `right` matches.
Scalar Binder::matchNearest(Relation left, Relation &right, Scalar condition) {
  const Sides sides(relations, left, right);
  Scalars conditions;
  Arrangement arrangement;
  SmallVector<Match, 1> times;
  for (const Scalar conjunct : conjunctsOf(condition)) {
    if (!sides.readsLeft(conjunct)) {
      // Rows that fail it must not hide earlier ones.
      arrangement.partition.push_back(conjunct);
    } else if (sides.readsRight(conjunct)) {
      const std::optional<Match> match = sides.match(conjunct);
      if (!match)
        return scalars.fail("in an ASOF JOIN, a condition on both sides must "
                            "compare one with the other by = < <= > or >=");
      if (match->predicate == Predicate::Eq ||
          match->predicate == Predicate::NotDistinct)
        arrangement.partition.push_back(match->right);
      else
        times.push_back(*match);
    }
    conditions.push_back(conjunct);
  }
  if (times.size() != 1)
    return scalars.fail("an ASOF JOIN needs exactly one inequality between its "
                        "sides, found " +
                        Twine(times.size()));

  const Match &time = times.front();
  const bool rising =
      time.predicate == Predicate::Ge || time.predicate == Predicate::Gt;
  const LogicalType type = typeOf(time.right);
  arrangement.order = {{time.right, !rising}};
  Windows windows;
  const Scalar next = windows.call(
      relations,
      {"lead",
       {time.right, scalars.constant(int64_t{1}), scalars.null(type)},
       type},
      arrangement);
  right = windows.apply(relations, right);
  conditions.append(shortOf(scalars, time, next, rising));
  return scalars.allOf(conditions);
}

} // namespace plait::frontend
