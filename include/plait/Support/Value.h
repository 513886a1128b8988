#pragma once

#include "plait/Support/Datum.h"

#include <string>

namespace plait {

class TimeZone;

/// A typed value that owns its bytes: a parameter, a constant or a cell.
class Value {
public:
  /// A NULL without a type.
  Value() = default;
  /// Copies a string's bytes.
  Value(LogicalType type, const Datum &datum);
  Value(bool value) : Value(TypeId::Boolean, Datum::of(value)) {}
  Value(int32_t value) : Value(TypeId::Integer, Datum::of(value)) {}
  Value(int64_t value) : Value(TypeId::BigInt, Datum::of(value)) {}
  Value(double value) : Value(TypeId::Double, Datum::of(value)) {}
  Value(std::string text, TypeId type = TypeId::Text)
      : logicalType(type), null(false), bytes(std::move(text)) {}
  Value(const char *text) : Value(std::string(text)) {}
  static Value nullOf(LogicalType type);

  LogicalType type() const { return logicalType; }
  bool isNull() const { return null; }
  /// A long string's datum points into this object.
  Datum datum() const {
    return logicalType.isString() ? Datum::of(StringView(bytes)) : scalar;
  }
  /// The stored form: days for a DATE, the unscaled digits for a DECIMAL.
  template <typename T>
  T as() const {
    return datum().as<T>();
  }
  /// As a cast to TEXT spells it; `NULL` for a NULL.
  std::string str(const TimeZone *zone = nullptr) const;

private:
  Datum scalar;
  LogicalType logicalType;
  bool null = true;
  std::string bytes;
};

} // namespace plait
