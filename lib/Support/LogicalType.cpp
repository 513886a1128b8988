#include "plait/Support/LogicalType.h"

#include <array>
#include <format>

namespace plait {
namespace {

struct TypeEntry {
  std::string_view mnemonic;
  std::string_view sqlName;
  PhysicalType physical;
  uint32_t oid;
};

/// In the order of `TypeId`.
constexpr auto kTypes = std::to_array<TypeEntry>({
    {"null", "NULL", PhysicalType::Int8, 705},
    {"boolean", "BOOLEAN", PhysicalType::Int8, 16},
    {"tinyint", "TINYINT", PhysicalType::Int8, 21},
    {"smallint", "SMALLINT", PhysicalType::Int16, 21},
    {"integer", "INTEGER", PhysicalType::Int32, 23},
    {"bigint", "BIGINT", PhysicalType::Int64, 20},
    {"decimal", "DECIMAL", PhysicalType::Int64, 1700},
    {"real", "REAL", PhysicalType::Float32, 700},
    {"double", "DOUBLE", PhysicalType::Float64, 701},
    {"text", "TEXT", PhysicalType::String, 25},
    {"blob", "BLOB", PhysicalType::String, 17},
    {"date", "DATE", PhysicalType::Int32, 1082},
    {"time", "TIME", PhysicalType::Int64, 1083},
    {"timestamp", "TIMESTAMP", PhysicalType::Int64, 1114},
    {"timestamp_ns", "TIMESTAMP_NS", PhysicalType::Int64, 1114},
    {"timestamptz", "TIMESTAMPTZ", PhysicalType::Int64, 1184},
    {"interval", "INTERVAL", PhysicalType::Interval, 1186},
});
static_assert(kTypes.size() == static_cast<size_t>(TypeId::Interval) + 1);

const TypeEntry &entryOf(TypeId id) { return kTypes[static_cast<size_t>(id)]; }

IntegerRange rangeOf(PhysicalType type) {
  const auto max =
      static_cast<Int128>(~UInt128{0} >> (129 - 8 * byteWidth(type)));
  return {-max - 1, max};
}

} // namespace

PhysicalType IntegerRange::narrowestType() const {
  for (const PhysicalType type : {PhysicalType::Int8, PhysicalType::Int16,
                                  PhysicalType::Int32, PhysicalType::Int64})
    if (rangeOf(type).contains(*this))
      return type;
  return PhysicalType::Int128;
}

PhysicalType LogicalType::physical() const {
  constexpr int kDigitsIn64Bits = 18;
  return precision > kDigitsIn64Bits ? PhysicalType::Int128
                                     : entryOf(id).physical;
}

IntegerRange LogicalType::range() const {
  if (id == TypeId::Boolean || id == TypeId::Null)
    return {0, 1};
  if (id == TypeId::Decimal)
    return {1 - powerOfTen(precision), powerOfTen(precision) - 1};
  return rangeOf(physical());
}

std::string LogicalType::str() const {
  if (id == TypeId::Decimal)
    return std::format("DECIMAL({},{})", precision, scale);
  return std::string(entryOf(id).sqlName);
}

uint32_t LogicalType::oid() const { return entryOf(id).oid; }

std::string_view mnemonic(TypeId id) { return entryOf(id).mnemonic; }

std::optional<TypeId> typeWithMnemonic(std::string_view mnemonic) {
  for (size_t id = 0; id < kTypes.size(); ++id)
    if (kTypes[id].mnemonic == mnemonic)
      return static_cast<TypeId>(id);
  return std::nullopt;
}

Int128 powerOfTen(int exponent) {
  static constexpr auto kPowers = [] {
    std::array<Int128, LogicalType::kMaxDecimalDigits + 1> powers{1};
    for (size_t i = 1; i < powers.size(); ++i)
      powers[i] = powers[i - 1] * 10;
    return powers;
  }();
  return kPowers[exponent];
}

} // namespace plait
