#include "AggregateFunctions.h"
#include "Windows.h"

// SQL's window functions, and its aggregates over a window, in terms of the
// functions of `rel.window`.

namespace plait::frontend {
namespace {

using sql::Predicate;

struct WindowCall : AggregateCall, WindowUse {
  Scalar over(const Reduction &function, const Frame &within = Frame()) const {
    return windows.call(relations, function, arrangement, within);
  }
  Scalar rowNumber() const { return over({"row_number", {}, TypeId::BigInt}); }

  Scalar integer(size_t index) const {
    const LogicalType type = typeOf(arguments[index]);
    if (!type.isIntegral() && type.id != TypeId::Null &&
        !b.untypedAt(arguments[index]))
      return b.fail(name + " takes an integer, found " + type.str());
    return castTo(b, arguments[index], TypeId::BigInt);
  }

  Scalar positive(size_t index) const {
    const Scalar n = integer(index);
    const Scalar error = b.make<sql::RaiseOp>(
        b.irType(TypeId::BigInt),
        ("the argument of " + name + " must be greater than zero").str());
    return b.choose(compare(b, Predicate::Le, n, b.constant(0)), error, n);
  }

  /// The nth `value` within a frame that is not NULL, from either end. A first
  /// pass finds its row's number, and a second fetches it.
  Scalar nthPresent(Scalar value, Scalar n, const Frame &within,
                    bool fromEnd) const {
    const LogicalType type = typeOf(value);
    if (n == b.constant(int64_t{1}))
      return over({fromEnd ? "last_not_null" : "first_not_null", {value}, type},
                  within);
    const Scalar place = fromEnd ? negateNumber(b, rowNumber()) : rowNumber();
    const Scalar found = over({"nth_smallest",
                               {onlyIf(b, isPresent(b, value), place), n},
                               TypeId::BigInt},
                              within);
    const Scalar distance = fromEnd ? arithmetic(b, '-', place, found)
                                    : arithmetic(b, '-', found, place);
    return windows.call(relations,
                        {"lead", {value, distance, b.null(type)}, type},
                        {arrangement.partition, {{rowNumber()}}});
  }
};

template <TypeId Type>
Scalar ranking(const WindowCall &call) {
  return call.over({call.name, {}, Type});
}

Scalar ntile(const WindowCall &call) {
  return call.over({"ntile", {call.positive(0)}, TypeId::BigInt});
}

template <bool Back>
Scalar shifted(const WindowCall &call) {
  ScalarBuilder &b = call.b;
  const size_t count = call.arguments.size();
  Scalars values = {call.arguments[0],
                    count > 2 ? call.arguments[2] : b.null()};
  const LogicalType type = unify(b, values, call.name);
  const Scalar given = count > 1 ? call.integer(1) : b.constant(int64_t{1});
  const Scalar ahead = Back ? negateNumber(b, given) : given;
  if (!call.ignoreNulls)
    return call.over({"lead", {values[0], ahead, values[1]}, type});

  const sql::LiteralAttr literal = sql::asLiteral(ahead);
  if (!literal || literal.getNull())
    return b.fail("with IGNORE NULLS, the offset must be a constant number");
  const auto offset = literal.getDatum().as<int64_t>();
  if (offset == 0)
    return values[0];
  const Scalar found = call.nthPresent(
      values[0], absExact(b, ahead),
      offset < 0 ? Frame{.end = {-1}} : Frame{.start = {1}}, offset < 0);
  return callFunction(b, "coalesce", {found, values[1]});
}

template <bool FromEnd>
Scalar valueInFrame(const WindowCall &call) {
  ScalarBuilder &b = call.b;
  const Scalar value = call.arguments[0];
  const Scalar n =
      call.arguments.size() > 1 ? call.positive(1) : b.constant(int64_t{1});
  if (call.ignoreNulls)
    return call.nthPresent(value, n, call.frame, FromEnd);
  return call.over(
      {"nth_value", {value, FromEnd ? negateNumber(b, n) : n}, typeOf(value)},
      call.frame);
}

struct WindowFunction {
  StringRef name;
  size_t leastArguments;
  size_t mostArguments;
  Scalar (*build)(const WindowCall &);
  bool mayIgnoreNulls = false;
};

constexpr WindowFunction kWindowFunctions[] = {
    {"cume_dist", 0, 0, ranking<TypeId::Double>},
    {"dense_rank", 0, 0, ranking<TypeId::BigInt>},
    {"first_value", 1, 1, valueInFrame<false>, true},
    {"lag", 1, 3, shifted<true>, true},
    {"last_value", 1, 1, valueInFrame<true>, true},
    {"lead", 1, 3, shifted<false>, true},
    {"nth_value", 2, 2, valueInFrame<false>, true},
    {"ntile", 1, 1, ntile},
    {"percent_rank", 0, 0, ranking<TypeId::Double>},
    {"rank", 0, 0, ranking<TypeId::BigInt>},
    {"row_number", 0, 0, ranking<TypeId::BigInt>},
};

const WindowFunction *findWindowFunction(StringRef name) {
  const auto *found =
      std::ranges::find(kWindowFunctions, name, &WindowFunction::name);
  return found == std::end(kWindowFunctions) ? nullptr : found;
}

bool coversPartition(const WindowUse &over) {
  const Frame &frame = over.frame;
  const bool allPeers = frame.groups && over.arrangement.order.empty();
  return (frame.start.isUnbounded() || (allPeers && frame.start.offset == 0)) &&
         (frame.end.isUnbounded() || (allPeers && frame.end.offset == 0));
}

Scalar aggregatePartitions(const AggregateFunction &function, WindowCall call) {
  if (call.order.empty() && !call.distinct && function.isOrderSensitive())
    call.order = call.arrangement.order;
  return call.windows.total(
      call.relations, call.arrangement.partition, [&](Aggregates &aggregates) {
        const auto reduce = [&](const Reduction &reduction) {
          return call.b.read(aggregates.add(call.relations, reduction));
        };
        call.reduce = reduce;
        return function.build(call);
      });
}

/// How many rows of the partition, up to this one, agree with it on `keys`.
Scalar repeatsSoFar(const WindowCall &call, ArrayRef<Scalar> keys) {
  Arrangement byValue = call.arrangement;
  llvm::append_range(byValue.partition, keys);
  return call.windows.call(call.relations, {"row_number", {}, TypeId::BigInt},
                           byValue);
}

/// A frame that only grows has each value's count in that value's last row.
Scalar modeOfFrames(const WindowCall &call, const Reduction &mode) {
  const Scalar value = mode.arguments[0];
  if (call.frame.start.isUnbounded())
    return call.over(
        {mode.primitive, {value, repeatsSoFar(call, value)}, mode.type},
        call.frame);
  const Scalar values =
      call.over({"collect", {value}, LogicalType::list(mode.type)}, call.frame);
  return callGeneric(call.b, "list_mode",
                     {values, call.b.constant(mode.primitive != "mode")});
}

/// In frames that only grow, DISTINCT is a filter for each value's first row.
void filterForFirstOfEach(WindowCall &call) {
  ScalarBuilder &b = call.b;
  if (!call.frame.start.isUnbounded())
    b.fail("DISTINCT is not implemented for a frame whose start moves");
  Scalars keys;
  for (const Scalar argument : call.arguments)
    keys.push_back(equalityKey(b, call.filtered(argument)));
  if (call.filter)
    keys.push_back(call.filter);
  const Scalar number = repeatsSoFar(call, keys);
  const Scalar isFirst = compare(b, Predicate::Eq, number, b.constant(1));
  call.filter = call.filter ? b.allOf({isFirst, call.filter}) : isFirst;
  call.distinct = false;
}

Scalar aggregateFrames(const AggregateFunction &function, WindowCall call) {
  if (call.distinct)
    filterForFirstOfEach(call);
  const auto reduce = [&](Reduction reduction) {
    if (reduction.distinct)
      return modeOfFrames(call, reduction);
    if (reduction.primitive == "any")
      reduction.primitive = "first_not_null";
    if (!llvm::is_contained<StringRef>({"min", "max", "nth_smallest"},
                                       reduction.primitive))
      return call.over(reduction, call.frame);
    Scalar &compared = reduction.arguments[0];
    compared = carryingKey(call.b, compared);
    const LogicalType type = std::exchange(reduction.type, typeOf(compared));
    return carriedValue(call.b, call.over(reduction, call.frame), type);
  };
  call.reduce = reduce;
  call.slides = true;
  return function.build(call);
}

} // namespace

std::vector<std::string> windowFunctionNames() {
  std::vector<std::string> names;
  for (const WindowFunction &function : kWindowFunctions)
    names.emplace_back(function.name);
  return names;
}

bool isWindowFunction(StringRef name) {
  return findWindowFunction(name) != nullptr;
}

Scalar callOverWindow(const AggregateCall &call, const WindowUse &over) {
  if (const AggregateFunction *aggregate = findAggregateFunction(call.name))
    return (coversPartition(over) ? aggregatePartitions
                                  : aggregateFrames)(*aggregate, {call, over});
  const WindowFunction &function = *findWindowFunction(call.name);
  ScalarBuilder &b = call.b;
  checkArgumentCount(b, call.name, call.arguments.size(),
                     function.leastArguments, function.mostArguments);
  if (call.distinct || call.filter || !call.order.empty())
    b.fail(call.name +
           " is no aggregate, so it takes no DISTINCT, FILTER or ORDER BY");
  if (over.ignoreNulls && !function.mayIgnoreNulls)
    b.fail(call.name + " takes no IGNORE NULLS");
  return b.reporter.failure() ? b.null() : function.build({call, over});
}

} // namespace plait::frontend
