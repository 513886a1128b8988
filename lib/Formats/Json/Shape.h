#pragma once

#include "Text/Evidence.h"

#include <map>
#include <tuple>

namespace plait::formats {

/// The kinds of JSON value, as bits.
enum JsonKind : uint8_t {
  kJsonNull = 0,
  kJsonBoolean = 1 << 0,
  kJsonNumber = 1 << 1,
  kJsonString = 1 << 2,
  /// `"NaN"`, `"Infinity"` or `"-Infinity"`: among numbers, one of them.
  kJsonSpecial = 1 << 3,
  kJsonScalars = (1 << 4) - 1,
  kJsonArray = 1 << 4,
  kJsonObject = 1 << 5,
  kJsonAnything = (1 << 6) - 1,
};

/// How the values at one place in the records become SQL values.
struct JsonReading {
  enum class Form : uint8_t { Scalar, Verbatim, List, Struct, Map };

  /// For a type that a statement declares.
  static JsonReading declare(LogicalType type);
  bool operator==(const JsonReading &) const = default;

  Form form = Form::Scalar;
  LogicalType type = TypeId::Text;
  /// The `JsonKind`s that fit.
  uint8_t kinds = 0;
  /// Of a scalar.
  Reading scalar;
  /// A list's element, a map's value, or a struct's fields with their `keys`.
  std::vector<JsonReading> children;
  std::vector<std::string> keys;
  /// Whether a struct passes over other keys, and matches without regard to
  /// case.
  bool isDeclared = false;
};

/// What has been seen at one place in the records.
struct JsonShape {
  /// Orders keys by their first appearance: the pass, the file and the offset.
  using Rank = std::tuple<size_t, size_t, uint64_t>;

  /// An object within a record that shows more keys than this is a map.
  static constexpr size_t kMostFields = 200;
  static constexpr size_t kMostColumns = 10'000;
  /// Deeper values stay JSON.
  static constexpr int kDeepest = 30;

  /// The shape of an array's elements, or of a map's values.
  JsonShape &element();
  /// That of a key's values, which may turn this into a map.
  JsonShape &field(std::string_view key, const Rank &rank, bool isRecord);
  void addScalar(JsonKind kind, std::string_view text,
                 const Conventions &conventions);
  void merge(const JsonShape &other, bool isRecord);

  /// Scans do not test text, so what comes out as text is made to stay that.
  JsonReading conclude(const Conventions &conventions);

  uint8_t kinds = 0;
  bool isMap = false;
  Rank rank;
  Evidence evidence;
  /// None or one.
  std::vector<JsonShape> elements;
  std::map<std::string, JsonShape, std::less<>> fields;

private:
  JsonReading concludeScalar(const Conventions &conventions);
  JsonReading concludeStruct(const Conventions &conventions);
  void becomeMap();
};

} // namespace plait::formats
