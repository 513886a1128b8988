#include "Binder.h"

namespace plait::frontend {
namespace {

using rel::AggregateKind;

/// One call of an aggregate function, to be built of the kinds that `rel` has.
struct AggregateCall {
  ScalarBuilder &scalars;
  RelationBuilder &relations;
  Aggregates &aggregates;
  StringRef name;
  bool distinct = false;
  /// Null where there is none.
  Scalar filter;

  /// `argument` is null to count rows.
  Scalar compute(AggregateKind kind, Scalar argument, LogicalType type) const {
    if (filter) {
      const Scalar kept = argument ? argument : scalars.constant(true);
      argument = scalars.choose(filter, kept, scalars.null(typeOf(kept)));
    }
    const bool once = distinct && (kind == AggregateKind::Count ||
                                   kind == AggregateKind::Sum);
    ColumnAttr &result =
        aggregates.results[{static_cast<unsigned>(kind), once, argument}];
    if (!result) {
      result = relations.newColumn(rel::stringifyEnum(kind), type);
      aggregates.calls[result] = {kind, once, argument};
    }
    return scalars.read(result);
  }
};

Scalar count(const AggregateCall &call, Scalar argument) {
  const sql::LiteralAttr literal =
      argument ? sql::asLiteral(argument) : sql::LiteralAttr();
  const bool countsRows = literal && !literal.getNull() && !call.distinct;
  return call.compute(AggregateKind::Count, countsRows ? Scalar() : argument,
                      TypeId::BigInt);
}

Scalar countIf(const AggregateCall &call, Scalar argument) {
  ScalarBuilder &b = call.scalars;
  return count(call, b.choose(asCondition(b, argument, call.name),
                              b.constant(true), b.null(TypeId::Boolean)));
}

Scalar sum(const AggregateCall &call, Scalar argument) {
  if (typeOf(argument).id == TypeId::Null)
    argument = castTo(call.scalars, argument, TypeId::Integer);
  const LogicalType type = typeOf(argument);
  if (type.isFloat())
    return call.compute(AggregateKind::Sum,
                        castTo(call.scalars, argument, TypeId::Double),
                        TypeId::Double);
  if (type.id == TypeId::Interval)
    return call.scalars.fail(call.name + " of an INTERVAL is not implemented");
  if (!type.isExactNumeric())
    return call.scalars.fail(call.name + " takes a number, found " +
                             type.str());
  return call.compute(
      AggregateKind::Sum, argument,
      type.id < TypeId::BigInt
          ? TypeId::BigInt
          : LogicalType::decimal(LogicalType::kMaxDecimalDigits, type.scale));
}

Scalar average(const AggregateCall &call, Scalar argument) {
  const Scalar total =
      castTo(call.scalars, sum(call, argument), TypeId::Double);
  return arithmetic(call.scalars, '/', total, count(call, argument));
}

template <AggregateKind Kind>
Scalar pick(const AggregateCall &call, Scalar argument) {
  return call.compute(Kind, argument, typeOf(argument));
}

template <AggregateKind Kind>
Scalar pickTruth(const AggregateCall &call, Scalar argument) {
  return pick<Kind>(call, asCondition(call.scalars, argument, call.name));
}

struct AggregateFunction {
  StringRef name;
  Scalar (*build)(const AggregateCall &, Scalar argument);
};

constexpr AggregateFunction kAggregates[] = {
    {"any_value", pick<AggregateKind::Any>},
    {"avg", average},
    {"bool_and", pickTruth<AggregateKind::Min>},
    {"bool_or", pickTruth<AggregateKind::Max>},
    {"count", count},
    {"count_if", countIf},
    {"every", pickTruth<AggregateKind::Min>},
    {"max", pick<AggregateKind::Max>},
    {"min", pick<AggregateKind::Min>},
    {"sum", sum},
};

constexpr StringRef kUnimplemented[] = {"approx_count_distinct",
                                        "arg_max",
                                        "arg_min",
                                        "array_agg",
                                        "bit_and",
                                        "bit_or",
                                        "corr",
                                        "covar_pop",
                                        "covar_samp",
                                        "first",
                                        "last",
                                        "list",
                                        "median",
                                        "mode",
                                        "quantile_cont",
                                        "quantile_disc",
                                        "stddev",
                                        "stddev_pop",
                                        "stddev_samp",
                                        "string_agg",
                                        "var_pop",
                                        "var_samp",
                                        "variance"};

/// Finds the query that an aggregate belongs to: the innermost whose columns
/// its arguments read.
class OwnerFinder {
public:
  /// To be made before the arguments are bound.
  explicit OwnerFinder(Scope &innermost) {
    for (Scope *scope = &innermost; scope; scope = scope->outer)
      readsBefore.emplace_back(scope, scope->reads.size());
  }

  /// Also takes back the arguments' reads, which happen before the grouping.
  Scope &find() {
    for (const auto &[scope, count] : readsBefore) {
      if (scope->reads.size() > count) {
        scope->reads.resize(count);
        return *scope;
      }
    }
    return *readsBefore.front().first;
  }

private:
  SmallVector<std::pair<Scope *, size_t>> readsBefore;
};

Scalar buildGrouping(const AggregateCall &call, const Scalars &keys) {
  constexpr size_t kBitsInResult = 31;
  if (keys.empty() || keys.size() > kBitsInResult || call.distinct ||
      call.filter)
    return call.scalars.fail("grouping takes 1 to 31 keys, and nothing else");
  for (const auto &[result, known] : call.aggregates.groupings)
    if (known.first == keys)
      return call.scalars.read(result);
  const ColumnAttr result =
      call.relations.newColumn("grouping", TypeId::Integer);
  call.aggregates.groupings[result] = {keys, call.scalars.reporter.place()};
  return call.scalars.read(result);
}

Scalar buildAggregate(const AggregateFunction &function,
                      const AggregateCall &call, const Scalars &arguments) {
  if (arguments.size() == 1)
    return function.build(call, arguments[0]);
  if (arguments.empty() && function.build == count)
    return count(call, Scalar());
  return call.scalars.fail(call.name + " takes 1 argument, found " +
                           Twine(arguments.size()));
}

} // namespace

std::vector<std::string> Binder::aggregateNames() {
  std::vector<std::string> names;
  for (const AggregateFunction &function : kAggregates)
    names.emplace_back(function.name);
  return names;
}

bool Binder::readsAggregate(Scalar value, const Scope &scope) {
  return !scope.aggregates.empty() &&
         llvm::any_of(relations.dependenciesOf(value), [&](ColumnAttr column) {
           return scope.aggregates.gives(column);
         });
}

Scalar Binder::bindAggregate(const ast::Call &node, const Expr &expr,
                             Scope &scope) {
  if (llvm::is_contained(kUnimplemented, node.name))
    return scalars.fail("the aggregate " + node.name + " is not implemented");
  const auto *function = llvm::find_if(
      kAggregates, [&](const auto &known) { return known.name == node.name; });
  const bool isGrouping = node.name == "grouping";
  if (function == std::end(kAggregates) && !isGrouping)
    return {};

  OwnerFinder finder(scope);
  const llvm::SaveAndRestore<llvm::StringMap<Scalar> *> beforeGrouping(
      scope.subqueries, isGrouping ? scope.subqueries : nullptr);
  const Scalars arguments = bindAll(expr.operands, scope);
  const Scalar filter =
      node.filter ? bindCondition(*node.filter, scope, "FILTER") : Scalar();
  Scope &owner = finder.find();
  if (!owner.clause.empty())
    return scalars.fail("aggregates are not allowed in " + owner.clause);
  const auto isAggregated = [&](Scalar value) {
    return value && readsAggregate(value, owner);
  };
  if (llvm::any_of(arguments, isAggregated) || isAggregated(filter))
    return scalars.fail("aggregates cannot be nested");

  const AggregateCall call{scalars,   relations,     owner.aggregates,
                           node.name, node.distinct, filter};
  const Scalar result = isGrouping ? buildGrouping(call, arguments)
                                   : buildAggregate(*function, call, arguments);
  // To a subquery, an outer query's aggregate is an outer column like any
  // other.
  for (const ColumnAttr column : relations.dependenciesOf(result))
    owner.reads.push_back({column, node.name, expr.location});
  return result;
}

} // namespace plait::frontend
