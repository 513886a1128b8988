#pragma once

#include "plait/Support/Datum.h"

#include <memory>
#include <span>
#include <string>
#include <vector>

/// The tensors that models take, hold and give.
namespace plait::model {

/// A `Bool` is a byte, and a `String` is a `StringView`, as in SQL.
enum class Element : uint8_t {
  Bool,
  Int8,
  Int16,
  Int32,
  Int64,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Float32,
  Float64,
  String,
};

constexpr bool isFloat(Element e) {
  return e == Element::Float32 || e == Element::Float64;
}
constexpr bool isSigned(Element e) {
  return e >= Element::Int8 && e <= Element::Int64;
}
constexpr bool isUnsigned(Element e) {
  return e >= Element::UInt8 && e <= Element::UInt64;
}
size_t sizeOf(Element element);
/// As NumPy has it: `float32`. But a string is `string`.
std::string_view nameOf(Element element);

using Shape = std::vector<int64_t>;

constexpr int64_t kMostAxes = 16;
constexpr int64_t kMostElements = int64_t{1} << 30;

/// Whether no extent is negative, and the limits above hold. An extent of 0
/// does not excuse the others.
bool isWithinLimits(std::span<const int64_t> shape);
int64_t countOf(std::span<const int64_t> shape);
/// `[2, 3]`.
std::string spell(std::span<const int64_t> shape);

struct ArrayType {
  Element element = Element::Float32;
  Shape shape;

  int64_t count() const { return countOf(shape); }
  size_t bytes() const { return count() * sizeOf(element); }
  /// `float32[2, 3]`.
  std::string spell() const;
  bool operator==(const ArrayType &) const = default;
};

/// Immutable elements in row-major order.
struct Array {
  /// Each of these copies what it is given.
  static Array of(ArrayType type, const void *elements);
  static Array ofStrings(Shape shape, std::vector<std::string> strings);

  /// `T` must be the element's type.
  template <typename T>
  std::span<const T> as() const {
    return {static_cast<const T *>(data), static_cast<size_t>(type.count())};
  }
  // The elements, converted. Each is empty for an array of another kind,
  // except that integers also pass as doubles.
  std::vector<int64_t> integers() const;
  std::vector<double> doubles() const;
  std::vector<std::string_view> strings() const;

  ArrayType type;
  /// Null only where the elements are not known.
  const void *data = nullptr;
  /// Keeps `data` alive, and the text of its strings. Null if they are lent.
  std::shared_ptr<const void> owner;
};

/// Calls `visitor.template operator()<T>()` with the C++ type of `element`.
template <typename Visitor>
decltype(auto) visitElement(Element element, Visitor &&visitor) {
  switch (element) {
  case Element::Int8:
    return visitor.template operator()<int8_t>();
  case Element::Int16:
    return visitor.template operator()<int16_t>();
  case Element::Int32:
    return visitor.template operator()<int32_t>();
  case Element::Int64:
    return visitor.template operator()<int64_t>();
  case Element::Bool:
  case Element::UInt8:
    return visitor.template operator()<uint8_t>();
  case Element::UInt16:
    return visitor.template operator()<uint16_t>();
  case Element::UInt32:
    return visitor.template operator()<uint32_t>();
  case Element::UInt64:
    return visitor.template operator()<uint64_t>();
  case Element::Float32:
    return visitor.template operator()<float>();
  case Element::Float64:
    return visitor.template operator()<double>();
  case Element::String:
    break;
  }
  return visitor.template operator()<StringView>();
}

} // namespace plait::model
