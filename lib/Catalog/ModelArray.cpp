#include "plait/Catalog/ModelArray.h"

#include <array>
#include <numeric>

namespace plait::model {

size_t sizeOf(Element element) {
  return visitElement(element, []<typename T> { return sizeof(T); });
}

std::string_view nameOf(Element element) {
  constexpr std::array kNames = {"bool",   "int8",    "int16",   "int32",
                                 "int64",  "uint8",   "uint16",  "uint32",
                                 "uint64", "float32", "float64", "string"};
  return kNames[static_cast<size_t>(element)];
}

bool isWithinLimits(std::span<const int64_t> shape) {
  int64_t room = kMostElements;
  for (const int64_t extent : shape) {
    if (extent < 0 || extent > room)
      return false;
    room /= std::max<int64_t>(extent, 1);
  }
  return std::ssize(shape) <= kMostAxes;
}

int64_t countOf(std::span<const int64_t> shape) {
  return std::reduce(shape.begin(), shape.end(), int64_t{1},
                     std::multiplies<>());
}

std::string spell(std::span<const int64_t> shape) {
  std::string text;
  for (const int64_t extent : shape)
    text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return "[" + text + "]";
}

std::string ArrayType::spell() const {
  return std::string(nameOf(element)) + model::spell(shape);
}

Array Array::of(ArrayType type, const void *elements) {
  const std::shared_ptr<std::byte[]> copy(new std::byte[type.bytes()]);
  std::copy_n(static_cast<const std::byte *>(elements), type.bytes(),
              copy.get());
  return {std::move(type), copy.get(), copy};
}

Array Array::ofStrings(Shape shape, std::vector<std::string> strings) {
  struct Storage {
    std::vector<std::string> texts;
    std::vector<StringView> views;
  };
  const auto storage = std::make_shared<Storage>(std::move(strings));
  // One more, so that even an empty array has an address.
  storage->views.reserve(storage->texts.size() + 1);
  for (const std::string &text : storage->texts)
    storage->views.emplace_back(text);
  return {{Element::String, std::move(shape)}, storage->views.data(), storage};
}

template <typename To>
static std::vector<To> convert(const Array &array) {
  return visitElement(array.type.element, [&]<typename T> {
    if constexpr (std::is_arithmetic_v<T>)
      return std::vector<To>(array.as<T>().begin(), array.as<T>().end());
    else
      return std::vector<To>();
  });
}

std::vector<int64_t> Array::integers() const {
  return isFloat(type.element) ? std::vector<int64_t>()
                               : convert<int64_t>(*this);
}

std::vector<double> Array::doubles() const { return convert<double>(*this); }

std::vector<std::string_view> Array::strings() const {
  std::vector<std::string_view> texts;
  if (type.element == Element::String)
    for (const StringView &string : as<StringView>())
      texts.push_back(string.view());
  return texts;
}

} // namespace plait::model
