#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace plait {

using Int128 = __int128;
using UInt128 = unsigned __int128;

/// How a value lies in memory. The integers come first, by width.
enum class PhysicalType : uint8_t {
  Int8,
  Int16,
  Int32,
  Int64,
  Int128,
  Float32,
  Float64,
  String,   ///< A `StringView`.
  Interval, ///< An `Interval`.
};

constexpr bool isInteger(PhysicalType type) {
  return type <= PhysicalType::Int128;
}

constexpr size_t byteWidth(PhysicalType type) {
  if (isInteger(type))
    return size_t{1} << static_cast<int>(type);
  if (type == PhysicalType::Float32)
    return 4;
  return type == PhysicalType::Float64 ? 8 : 16;
}

enum class TypeId : uint8_t {
  Null,    ///< Of a bare NULL, until its context gives it another.
  Boolean, ///< 0 or 1.
  TinyInt,
  SmallInt,
  Integer,
  BigInt,
  Decimal, ///< The value times 10^scale; 64 bits up to 18 digits, else 128.
  Real,
  Double,
  Text, ///< Valid UTF-8.
  Blob,
  Date,        ///< Days since 1970-01-01.
  Time,        ///< Microseconds since midnight.
  Timestamp,   ///< Microseconds since 1970-01-01 00:00.
  TimestampNs, ///< Nanoseconds since then.
  TimestampTz, ///< Microseconds since then in UTC.
  Interval,
};

/// The values from `min` to `max`, both included, of a type that is stored as
/// an integer.
struct IntegerRange {
  Int128 min = 0;
  Int128 max = 0;

  bool contains(const IntegerRange &other) const {
    return min <= other.min && other.max <= max;
  }
  IntegerRange join(const IntegerRange &other) const {
    return {min < other.min ? min : other.min,
            max > other.max ? max : other.max};
  }
  /// The narrowest signed integer type that holds the range.
  PhysicalType narrowestType() const;
  bool operator==(const IntegerRange &) const = default;
};

/// A SQL type.
struct LogicalType {
  static constexpr int kMaxDecimalDigits = 38;

  TypeId id = TypeId::Null;
  uint8_t precision = 0; ///< Of a DECIMAL only.
  uint8_t scale = 0;     ///< Of a DECIMAL only.

  constexpr LogicalType(TypeId id = TypeId::Null) : id(id) {}
  static constexpr LogicalType decimal(int precision, int scale) {
    LogicalType type(TypeId::Decimal);
    type.precision = static_cast<uint8_t>(precision);
    type.scale = static_cast<uint8_t>(scale);
    return type;
  }

  bool operator==(const LogicalType &) const = default;

  bool isIntegral() const {
    return id >= TypeId::TinyInt && id <= TypeId::BigInt;
  }
  bool isExactNumeric() const { return isIntegral() || id == TypeId::Decimal; }
  bool isFloat() const { return id == TypeId::Real || id == TypeId::Double; }
  bool isNumeric() const { return isExactNumeric() || isFloat(); }
  bool isString() const { return id == TypeId::Text || id == TypeId::Blob; }
  /// Whether the type is stored as an integer that sorts as its values do.
  bool isIntegerBacked() const { return isInteger(physical()); }

  PhysicalType physical() const;
  /// Every value of an integer-backed type.
  IntegerRange range() const;
  /// As in SQL: `DECIMAL(15,2)`.
  std::string str() const;
  /// PostgreSQL's identifier of the nearest type.
  uint32_t oid() const;
};

/// The type's name in the IR, in lower case: `timestamp_ns`.
std::string_view mnemonic(TypeId id);
std::optional<TypeId> typeWithMnemonic(std::string_view mnemonic);

/// 10 to the given power, for 0 to 38.
Int128 powerOfTen(int exponent);

} // namespace plait
