#include "plait/Support/Nested.h"

#include "plait/Support/Error.h"

#include <bit>
#include <cmath>

namespace plait {
namespace {

constexpr uint32_t kHasNulls = uint32_t{1} << 31;
constexpr uint32_t kWord = sizeof(uint32_t);

bool isPacked(LogicalType type) {
  return type.id != TypeId::Struct && !type.element().isString();
}

uint32_t loadWord(const char *at) {
  uint32_t word = 0;
  std::memcpy(&word, at, kWord);
  return word;
}

/// Big-endian, and with the sign flipped so that negative numbers come first.
void appendIntegerKey(Int128 value, size_t width, std::string &out) {
  const UInt128 bits = static_cast<UInt128>(value) ^ UInt128 { 1 }
                                                         << (8 * width - 1);
  char key[sizeof bits];
  for (size_t i = 0; i < width; ++i)
    key[i] = static_cast<char>(bits >> 8 * (width - 1 - i));
  out.append(key, width);
}

void appendFloatKey(double value, std::string &out) {
  // Adding zero turns -0 into 0.
  const int64_t bits =
      std::isnan(value) ? INT64_MAX : std::bit_cast<int64_t>(value + 0.0);
  appendIntegerKey(bits < 0 ? bits ^ INT64_MAX : bits, sizeof bits, out);
}

/// Two zero bytes end the text, and a zero byte within it is followed by a one.
void appendTextKey(std::string_view text, std::string &out) {
  for (size_t zero = 0; (zero = text.find('\0')) != std::string_view::npos;) {
    out.append(text.substr(0, zero + 1)) += '\1';
    text.remove_prefix(zero + 1);
  }
  out.append(text).append(2, '\0');
}

} // namespace

Nested::Nested(LogicalType type, const Datum &value)
    : bytes(value.as<StringView>()), members(type.members()) {
  if (bytes.size() < kWord)
    return;
  const uint32_t header = loadWord(bytes.data());
  count = header & ~kHasNulls;
  uint32_t rest = bytes.size();
  if ((header & kHasNulls) != 0)
    nulls = rest -= (count + 7) / 8;
  if (!isPacked(type))
    ends = rest - count * kWord;
}

Item Nested::operator[](size_t index) const {
  if (isNull(index))
    return std::nullopt;
  const PhysicalType type = typeAt(index).physical();
  if (ends == 0)
    return Datum::load(type, packed(), index);
  const char *data = bytes.data();
  const char *end = data + ends + index * kWord;
  const uint32_t begin = index == 0 ? kWord : loadWord(end - kWord);
  if (type != PhysicalType::String)
    return Datum::load(type, data + begin, 0);
  return Datum::of(StringView({data + begin, loadWord(end) - begin}));
}

void NestedWriter::start(LogicalType type) {
  used = 0;
  levels.clear();
  ends.clear();
  nullItems.clear();
  push(type);
}

std::string_view NestedWriter::finish() {
  close();
  return {bytes.data(), used};
}

void NestedWriter::open() { push(nextType()); }

void NestedWriter::push(LogicalType type) {
  levels.push_back({.type = type,
                    .isPacked = isPacked(type),
                    .start = static_cast<uint32_t>(used),
                    .firstEnd = ends.size(),
                    .firstNull = nullItems.size()});
  extend(kWord);
}

void NestedWriter::close() {
  const Level level = levels.back();
  levels.pop_back();
  if (const size_t size = (ends.size() - level.firstEnd) * kWord; size > 0)
    std::memcpy(extend(size), &ends[level.firstEnd], size);
  ends.resize(level.firstEnd);

  uint32_t header = level.count;
  if (nullItems.size() > level.firstNull) {
    header |= kHasNulls;
    const size_t size = (level.count + 7) / 8;
    auto *bits = reinterpret_cast<uint8_t *>(extend(size));
    std::memset(bits, 0, size);
    for (const uint32_t item : std::span(nullItems).subspan(level.firstNull))
      bits[item / 8] |= 1 << item % 8;
    nullItems.resize(level.firstNull);
  }
  std::memcpy(&bytes[level.start], &header, kWord);
  if (!levels.empty())
    endItem();
}

LogicalType NestedWriter::nextType() const {
  const Level &level = levels.back();
  return level.type.members()[level.type.id == TypeId::Struct ? level.count : 0]
      .type;
}

void NestedWriter::add(const Item &item) {
  const PhysicalType type = nextType().physical();
  if (!item)
    nullItems.push_back(levels.back().count);
  const Datum value = item.value_or(Datum());
  if (type == PhysicalType::String) {
    addText(value.text());
    return;
  }
  value.store(type, extend(byteWidth(type)), 0);
  endItem();
}

void NestedWriter::addText(std::string_view text) {
  std::ranges::copy(text, extend(text.size()));
  endItem();
}

void NestedWriter::addPacked(const void *values, size_t count) {
  const size_t size = count * byteWidth(nextType().physical());
  std::copy_n(static_cast<const char *>(values), size, extend(size));
  levels.back().count += count;
}

void NestedWriter::addRange(const Nested &from, size_t begin, size_t end) {
  if (levels.back().isPacked && !from.hasNulls()) {
    addPacked(static_cast<const char *>(from.packed()) +
                  begin * byteWidth(nextType().physical()),
              end - begin);
    return;
  }
  for (size_t index = begin; index < end; ++index)
    add(from[index]);
}

char *NestedWriter::extend(size_t size) {
  if (size + used + ends.size() * kWord > kLargest)
    throw Error("a list, struct or map cannot be larger than 1 GiB");
  if (size > bytes.size() - used)
    bytes.resize(std::clamp(2 * bytes.size(), used + size, kLargest));
  used += size;
  return bytes.data() + used - size;
}

void NestedWriter::endItem() {
  Level &level = levels.back();
  ++level.count;
  if (!level.isPacked)
    ends.push_back(used - level.start);
}

void appendSortKey(LogicalType type, const Item &item, std::string &out) {
  // A zero ends a list, which thus comes before all that continue it.
  out += item ? '\1' : '\2';
  if (!item)
    return;
  if (type.isNested()) {
    const Nested value(type, *item);
    for (size_t index = 0; index < value.size(); ++index)
      appendSortKey(value.typeAt(index), value[index], out);
    out += '\0';
  } else if (type.isString()) {
    appendTextKey(item->text(), out);
  } else if (type.isFloat()) {
    appendFloatKey(item->as<double>(), out);
  } else {
    appendIntegerKey(type.id == TypeId::Interval ? item->as<Interval>().span()
                                                 : item->as<Int128>(),
                     byteWidth(type.physical()), out);
  }
}

} // namespace plait
