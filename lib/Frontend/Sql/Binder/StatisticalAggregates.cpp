#include "AggregateFunctions.h"

// Variance, covariance and regression, from counts, sums and the kernels that
// sum products of deviations from the mean.

namespace plait::frontend::aggregates {
namespace {

using sql::Predicate;

/// NULL unless the divisor is above 0, or NaN.
Scalar ratio(ScalarBuilder &b, Scalar dividend, Scalar divisor) {
  return onlyIf(b, compare(b, Predicate::Gt, divisor, b.constant(0)),
                arithmetic(b, '/', dividend, divisor));
}

Scalar perFreedom(ScalarBuilder &b, Scalar moment, Scalar count, int lost) {
  return ratio(b, moment, arithmetic(b, '-', count, b.constant(lost)));
}

/// One of two arguments, in the rows that have the other too.
Scalar paired(const AggregateCall &call, size_t index) {
  if (call.distinct)
    return call.b.fail("DISTINCT in " + call.name + " is not implemented");
  return onlyIf(call.b, isPresent(call.b, call.number(1 - index)),
                call.number(index));
}

} // namespace

template <int Lost>
Scalar variance(const AggregateCall &call) {
  const Scalar x = call.number(0);
  const Scalar moment = call.compute("moment", x, TypeId::Double);
  return perFreedom(call.b, moment, call.count(x), Lost);
}

Scalar pairCount(const AggregateCall &call) {
  return call.count(paired(call, 0));
}

template <size_t A>
Scalar pairMean(const AggregateCall &call) {
  const Scalar sum = call.compute("sum", paired(call, A), TypeId::Double);
  return ratio(call.b, sum, pairCount(call));
}

template <size_t A, size_t B>
Scalar pairMoment(const AggregateCall &call) {
  if (A == B)
    return call.compute("moment", paired(call, A), TypeId::Double);
  return call.compute("comoment", {call.number(A), call.number(B)},
                      TypeId::Double);
}

template <int Lost>
Scalar covariance(const AggregateCall &call) {
  const Scalar moment = pairMoment<0, 1>(call);
  return perFreedom(call.b, moment, pairCount(call), Lost);
}

Scalar correlation(const AggregateCall &call) {
  ScalarBuilder &b = call.b;
  const Scalar sxy = pairMoment<0, 1>(call);
  // The product of the moments could overflow where that of their roots cannot.
  const Scalar y = callFunction(b, "sqrt", pairMoment<0, 0>(call));
  const Scalar x = callFunction(b, "sqrt", pairMoment<1, 1>(call));
  return ratio(b, sxy, arithmetic(b, '*', x, y));
}

Scalar slope(const AggregateCall &call) {
  const Scalar sxy = pairMoment<0, 1>(call);
  return ratio(call.b, sxy, pairMoment<1, 1>(call));
}

Scalar intercept(const AggregateCall &call) {
  const Scalar y = pairMean<0>(call);
  const Scalar x = pairMean<1>(call);
  return arithmetic(call.b, '-', y, arithmetic(call.b, '*', slope(call), x));
}

/// A level line fits perfectly, and an upright one not at all.
Scalar determination(const AggregateCall &call) {
  ScalarBuilder &b = call.b;
  const Scalar syy = pairMoment<0, 0>(call);
  const Scalar sxy = pairMoment<0, 1>(call);
  const Scalar rise = slope(call);
  const Scalar level = b.allOf(
      {isPresent(b, rise), compare(b, Predicate::Eq, syy, b.constant(0))});
  return b.choose(level, b.constant(1.0),
                  ratio(b, arithmetic(b, '*', rise, sxy), syy));
}

template Scalar variance<0>(const AggregateCall &);
template Scalar variance<1>(const AggregateCall &);
template Scalar covariance<0>(const AggregateCall &);
template Scalar covariance<1>(const AggregateCall &);
template Scalar pairMean<0>(const AggregateCall &);
template Scalar pairMean<1>(const AggregateCall &);
template Scalar pairMoment<0, 0>(const AggregateCall &);
template Scalar pairMoment<0, 1>(const AggregateCall &);
template Scalar pairMoment<1, 1>(const AggregateCall &);

} // namespace plait::frontend::aggregates
