#include "OutputColumn.h"

#include "Lanes.h"
#include "plait/Storage/Simd.h"

namespace plait::storage {
namespace {

/// With fewer than one row in this many left, fetching them by position beats
/// compressing all.
constexpr size_t kSparse = 10;

template <typename From, typename To>
void gatherIntegers(const Slice &slice, const Selection &selection, To *out) {
  const auto *values = static_cast<const From *>(slice.values);
  const Int128 base = slice.base;
  for (const size_t row : selection.positions())
    *out++ = static_cast<To>(base + values[row]);
}

/// Writes the selected values to `out` as `to`.
void copySelected(Slice slice, const Selection &selection, PhysicalType to,
                  void *out) {
  if (to == PhysicalType::String || to == PhysicalType::Interval) {
    const auto *values = static_cast<const std::byte *>(slice.values);
    auto *next = static_cast<std::byte *>(out);
    for (const size_t row : selection.positions())
      next = std::copy_n(values + row * 16, 16, next);
    return;
  }
  // Floats move as integers of their width.
  if (!isInteger(to))
    slice.type = to =
        to == PhysicalType::Float32 ? PhysicalType::Int32 : PhysicalType::Int64;
  if (std::max(slice.type, to) < PhysicalType::Int128 &&
      selection.count() * kSparse >= selection.rows()) {
    simd::convert(slice.type, slice.values, selection.rows(),
                  selection.isFull() ? nullptr : selection.mask(),
                  static_cast<int64_t>(slice.base), to, out);
    return;
  }
  visitInteger(slice.type, [&]<typename From>() {
    visitInteger(to, [&]<typename To>() {
      gatherIntegers<From>(slice, selection, static_cast<To *>(out));
    });
  });
}

/// The selected values as `to`: the slice's own if they will do, or else a copy
/// in `room`.
const void *select(const Slice &slice, const Selection &selection,
                   PhysicalType to, void *room) {
  if (selection.isFull() && slice.type == to && slice.base == 0)
    return slice.values;
  copySelected(slice, selection, to, room);
  return room;
}

} // namespace

OutputColumn::OutputColumn(const ScanColumn &column,
                           std::span<const StringView> codes,
                           MemoryAccount &memory)
    : column(column), codes(codes), memory(&memory),
      values(allocateValues(memory, column.as)) {
  if (column.nullable)
    nulls = Buffer::zeroed(memory, kBatchSize);
}

Vector OutputColumn::deliver(const Slice &slice, const Selection &selection) {
  Vector vector = empty();
  if (column.nullable)
    deliverNulls(slice, selection);
  const bool blanksNulls = column.as == PhysicalType::String && !nullsAreZero;
  if (slice.dictionary)
    vector.values = decode(slice, selection);
  else if (blanksNulls)
    copySelected(slice, selection, column.as, values.data());
  else
    vector.values = select(slice, selection, column.as, values.data());
  if (blanksNulls)
    for (size_t row = 0; row < selection.count(); ++row)
      if (vector.nulls[row])
        values.data<StringView>()[row] = {};
  return vector;
}

void OutputColumn::deliverNulls(const Slice &slice,
                                const Selection &selection) {
  if (slice.valid) {
    std::array<uint8_t, kBatchSize> all;
    simd::expandClearBits(slice.valid, selection.rows(), all.data());
    copySelected({.values = all.data()}, selection, PhysicalType::Int8,
                 nulls.data());
  } else if (!nullsAreZero) {
    std::memset(nulls.data(), 0, kBatchSize);
  }
  nullsAreZero = !slice.valid;
}

const void *OutputColumn::decode(const Slice &slice,
                                 const Selection &selection) {
  if (slice.dictionary->size == 0)
    return std::memset(values.data(), 0,
                       selection.count() * byteWidth(column.as));
  if (slice.dictionary->id != dictionaryId)
    translate(*slice.dictionary);
  if (shift) {
    Slice shifted = slice;
    shifted.base += *shift;
    return select(shifted, selection, column.as, values.data());
  }
  std::array<uint32_t, kBatchSize> room;
  const auto *positions = static_cast<const uint32_t *>(
      select(slice, selection, PhysicalType::Int32, room.data()));
  lookUp(column.as, entries, positions, selection.count(), values.data());
  return values.data();
}

void OutputColumn::translate(const Dictionary &dictionary) {
  shift.reset();
  entries = dictionary.values;
  if (!codes.empty()) {
    translateToCodes(dictionary);
  } else if (dictionary.type != column.as) {
    translated = allocateValues(*memory, column.as, dictionary.size);
    const auto *from = static_cast<const std::byte *>(dictionary.values);
    for (size_t first = 0; first < dictionary.size; first += kBatchSize)
      copySelected(
          {dictionary.type, from + first * byteWidth(dictionary.type)},
          Selection(std::min<size_t>(kBatchSize, dictionary.size - first)),
          column.as, translated.data() + first * byteWidth(column.as));
    entries = translated.data();
  }
  dictionaryId = dictionary.id;
}

void OutputColumn::translateToCodes(const Dictionary &dictionary) {
  const std::span texts(static_cast<const StringView *>(dictionary.values),
                        dictionary.size);
  auto code = static_cast<size_t>(
      std::ranges::lower_bound(codes, texts.front()) - codes.begin());
  // Both are sorted, so a part without gaps is known by its ends.
  if (codes[code + texts.size() - 1] == texts.back()) {
    shift = code;
    return;
  }
  translated = allocateValues(*memory, column.as, texts.size());
  for (size_t i = 0; i < texts.size(); ++i) {
    while (codes[code] != texts[i])
      ++code;
    Datum::of(code).store(column.as, translated.data(), i);
  }
  entries = translated.data();
}

} // namespace plait::storage
