#include "AggregateFunctions.h"

namespace plait::frontend {

Scalar AggregateCall::filtered(Scalar value) const {
  return filter ? onlyIf(b, filter, value) : value;
}

Scalar AggregateCall::compute(StringRef primitive, ArrayRef<Scalar> values,
                              LogicalType type) const {
  // Repeats change nothing for the aggregates that pick a row.
  const bool picks = llvm::is_contained<StringRef>(
      {"min", "max", "any", "arg_min", "arg_max", "first", "last"}, primitive);
  Reduction reduction{primitive, {}, type, distinct && !picks};
  if (reduction.distinct && values.size() > 1)
    return b.fail("DISTINCT in " + name + " is not implemented");
  for (const Scalar value : values)
    reduction.arguments.push_back(filtered(value));
  return b.reporter.failure() ? b.null(type) : reduce(reduction);
}

Scalar AggregateCall::number(size_t index) const {
  const LogicalType type = typeOf(arguments[index]);
  if (!type.isNumeric() && type.id != TypeId::Null &&
      !b.untypedAt(arguments[index]))
    return b.fail(name + " takes a number, found " + type.str());
  return castTo(b, arguments[index], TypeId::Double);
}

namespace {

using namespace aggregates;

Scalar count(const AggregateCall &call) {
  const Scalar counted =
      call.arguments.empty() ? call.b.constant(true) : call.arguments[0];
  const sql::LiteralAttr literal = sql::asLiteral(counted);
  const bool countsRows =
      literal && !literal.getNull() && !call.distinct && !call.filter;
  return countsRows ? call.compute("count", {}, TypeId::BigInt)
                    : call.count(counted);
}

Scalar countIf(const AggregateCall &call) {
  ScalarBuilder &b = call.b;
  return call.count(onlyIf(b, asCondition(b, call.arguments[0], call.name),
                           b.constant(true)));
}

Scalar approximateCount(const AggregateCall &call) {
  const Scalar estimate =
      call.compute("approx_count_distinct",
                   equalityKey(call.b, call.arguments[0]), TypeId::BigInt);
  return callFunction(call.b, "coalesce", {estimate, call.b.constant(0)});
}

Scalar sparkline(const AggregateCall &call) {
  const Scalar value = call.arguments[0];
  const LogicalType type = typeOf(value);
  if (type.isFloat() || (type.isIntegerBacked() && type.id != TypeId::Uuid))
    return call.compute("value_histogram", value, TypeId::Text);
  return call.compute("frequency_histogram", equalityKey(call.b, value),
                      TypeId::Text);
}

/// A bare NULL counts as an INTEGER.
Scalar typedArgument(const AggregateCall &call) {
  const Scalar value = call.arguments[0];
  return typeOf(value).id == TypeId::Null ? call.b.null(TypeId::Integer)
                                          : value;
}

Scalar sum(const AggregateCall &call) {
  const Scalar term = typedArgument(call);
  const LogicalType type = typeOf(term);
  if (type.id == TypeId::Interval)
    return call.compute("interval_sum", term, type);
  if (!type.isExactNumeric())
    return call.compute("sum", call.number(0), TypeId::Double);
  return call.compute(
      "sum", term,
      type.id < TypeId::BigInt
          ? TypeId::BigInt
          : LogicalType::decimal(LogicalType::kMaxDecimalDigits, type.scale));
}

Scalar average(const AggregateCall &call) {
  Scalar total = sum(call);
  if (typeOf(total).isNumeric())
    total = castTo(call.b, total, TypeId::Double);
  return applyOperator(call.b, "/", {total, count(call)});
}

Scalar product(const AggregateCall &call) {
  return call.compute("product", call.number(0), TypeId::Double);
}

/// For the aggregates that are the primitive of their name.
Scalar extreme(const AggregateCall &call) {
  return call.compute(call.name, call.arguments, typeOf(call.arguments[0]));
}

Scalar bitwise(const AggregateCall &call) {
  const Scalar bits = typedArgument(call);
  if (!typeOf(bits).isIntegral())
    return call.b.fail(call.name + " takes an integer, found " +
                       typeOf(bits).str());
  const Scalar folded = call.compute(
      call.name, castTo(call.b, bits, TypeId::BigInt), TypeId::BigInt);
  return castTo(call.b, folded, typeOf(bits));
}

template <bool All>
Scalar truth(const AggregateCall &call) {
  return call.compute(All ? "min" : "max",
                      asCondition(call.b, call.arguments[0], call.name),
                      TypeId::Boolean);
}

template <bool Least, bool SkipsNulls = true>
Scalar valueAtExtreme(const AggregateCall &call) {
  ScalarBuilder &b = call.b;
  const Scalar value = call.arguments[0];
  Scalar key = orderKey(b, call.arguments[1]);
  if (SkipsNulls)
    key = onlyIf(b, isPresent(b, value), key);
  return call.compute(Least ? "arg_min" : "arg_max", {value, key},
                      typeOf(value));
}

template <int Lost>
Scalar deviation(const AggregateCall &call) {
  return callFunction(call.b, "sqrt", variance<Lost>(call));
}

constexpr size_t kY = 0;
constexpr size_t kX = 1;

constexpr AggregateFunction kAggregates[] = {
    {"any_value", 1, 1, anyValue},
    {"approx_count_distinct", 1, 1, approximateCount},
    {"approx_quantile", 2, 2, discreteQuantile},
    {"arg_max", 2, 2, valueAtExtreme<false>},
    {"arg_max_null", 2, 2, valueAtExtreme<false, false>},
    {"arg_min", 2, 2, valueAtExtreme<true>},
    {"arg_min_null", 2, 2, valueAtExtreme<true, false>},
    {"argmax", 2, 2, valueAtExtreme<false>},
    {"argmin", 2, 2, valueAtExtreme<true>},
    {"array_agg", 1, 1, list},
    {"avg", 1, 1, average},
    {"bit_and", 1, 1, bitwise},
    {"bit_or", 1, 1, bitwise},
    {"bit_xor", 1, 1, bitwise},
    {"bool_and", 1, 1, truth<true>},
    {"bool_or", 1, 1, truth<false>},
    {"corr", 2, 2, correlation},
    {"count", 0, 1, count},
    {"count_if", 1, 1, countIf},
    {"covar_pop", 2, 2, covariance<0>},
    {"covar_samp", 2, 2, covariance<1>},
    {"every", 1, 1, truth<true>},
    {"first", 1, 1, first},
    {"group_concat", 1, 2, joinedText},
    {"json_agg", 1, 1, jsonArray},
    {"json_group_array", 1, 1, jsonArray},
    {"last", 1, 1, last},
    {"list", 1, 1, list},
    {"listagg", 1, 2, joinedText},
    {"max", 1, 1, extreme},
    {"max_by", 2, 2, valueAtExtreme<false>},
    {"mean", 1, 1, average},
    {"median", 1, 1, median},
    {"min", 1, 1, extreme},
    {"min_by", 2, 2, valueAtExtreme<true>},
    {"mode", 1, 1, mode, AggregateFunction::Optional},
    {"percentile_cont", 2, 2, continuousQuantile, AggregateFunction::Required},
    {"percentile_disc", 2, 2, discreteQuantile, AggregateFunction::Required},
    {"product", 1, 1, product},
    {"quantile", 2, 2, discreteQuantile},
    {"quantile_cont", 2, 2, continuousQuantile, AggregateFunction::Optional},
    {"quantile_disc", 2, 2, discreteQuantile, AggregateFunction::Optional},
    {"regr_avgx", 2, 2, pairMean<kX>},
    {"regr_avgy", 2, 2, pairMean<kY>},
    {"regr_count", 2, 2, pairCount},
    {"regr_intercept", 2, 2, intercept},
    {"regr_r2", 2, 2, determination},
    {"regr_slope", 2, 2, slope},
    {"regr_sxx", 2, 2, pairMoment<kX, kX>},
    {"regr_sxy", 2, 2, pairMoment<kY, kX>},
    {"regr_syy", 2, 2, pairMoment<kY, kY>},
    {"sparkline", 1, 1, sparkline},
    {"stddev", 1, 1, deviation<1>},
    {"stddev_pop", 1, 1, deviation<0>},
    {"stddev_samp", 1, 1, deviation<1>},
    {"string_agg", 1, 2, joinedText},
    {"sum", 1, 1, sum},
    {"var_pop", 1, 1, variance<0>},
    {"var_samp", 1, 1, variance<1>},
    {"variance", 1, 1, variance<1>},
};

} // namespace

bool AggregateFunction::isOrderSensitive() const {
  return llvm::is_contained({first, last, anyValue, list, joinedText}, build);
}

ArrayRef<AggregateFunction> aggregateFunctions() { return kAggregates; }

const AggregateFunction *findAggregateFunction(StringRef name) {
  const auto *found =
      std::ranges::find(kAggregates, name, &AggregateFunction::name);
  return found == std::end(kAggregates) ? nullptr : found;
}

} // namespace plait::frontend
