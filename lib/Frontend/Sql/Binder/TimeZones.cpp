#include "Operations.h"

#include "plait/Catalog/Function.h"
#include "plait/Support/TimeZone.h"

// The ops and the kernels of the function table take a TIMESTAMPTZ in UTC.
// Under another session zone, that zone becomes a constant argument.

namespace plait::frontend {

/// Those that mean the same in every zone, unless they have an `_in_zone` twin.
constexpr StringRef kZoneless[] = {
    "-",          "date_add",  "date_bin", "date_subtract",
    "date_trunc", "datetrunc", "epoch",    "epoch_ms",
    "epoch_ns",   "epoch_us",  "timezone", "to_timestamp"};

Scalar sessionZone(ScalarBuilder &b) {
  return b.constant(b.zone ? b.zone->name() : "UTC");
}

Scalar zoneField(ScalarBuilder &b, StringRef field, Scalar moment) {
  if (!llvm::is_contained({"timezone", "timezone_hour", "timezone_minute"},
                          field))
    return {};
  moment = castTo(b, moment, TypeId::TimestampTz);
  const auto clockIn = [&](Scalar zone) {
    return callFunction(b, "timezone", {zone, moment});
  };
  const Scalar ahead = applyOperator(
      b, "-", {clockIn(sessionZone(b)), clockIn(b.constant("UTC"))});
  return field.consume_front("timezone_")
             ? callFunction(b, field, ahead)
             : castTo(b, callFunction(b, "epoch", ahead), TypeId::Integer);
}

Scalar castInZone(ScalarBuilder &b, Scalar value, LogicalType type) {
  const LogicalType from = typeOf(value);
  if (!b.zone || from.id == TypeId::Null ||
      (!from.holds(TypeId::TimestampTz) && !type.holds(TypeId::TimestampTz)))
    return {};
  return callGeneric(b, "cast_in_zone", {value, b.null(type), sessionZone(b)});
}

Scalar callInZone(ScalarBuilder &b, const Function &function,
                  ArrayRef<Scalar> inputs) {
  const LogicalType zoned = TypeId::TimestampTz;
  const bool takesZoned = llvm::is_contained(function.parameters, zoned);
  if (!b.zone || (!takesZoned && function.result != zoned))
    return {};

  const std::string twin = std::string(function.name) + "_in_zone";
  Scalars arguments(inputs);
  arguments.push_back(sessionZone(b));
  if (findFunction(twin, llvm::map_to_vector(arguments, typeOf)))
    return b.make<sql::CallOp>(b.irType(function.result), twin, arguments);
  if (llvm::is_contained(kZoneless, StringRef(function.name)))
    return {};

  // The others work on what the zone's clocks show.
  arguments.pop_back();
  for (Scalar &argument : arguments)
    if (typeOf(argument) == zoned)
      argument = castTo(b, argument, TypeId::Timestamp);
  if (takesZoned)
    return castTo(b, callFunction(b, function.name, arguments),
                  function.result);
  const Scalar inUtc =
      b.make<sql::CallOp>(b.irType(zoned), StringRef(function.name), arguments);
  return castTo(b, b.make<sql::CastOp>(b.irType(TypeId::Timestamp), inUtc),
                zoned);
}

} // namespace plait::frontend
