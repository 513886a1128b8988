#include "BlockEncoder.h"

#include "Lanes.h"
#include "plait/Storage/Simd.h"

#include <cmath>
#include <numeric>

namespace plait::storage {
namespace {

/// Whether `a` precedes `b` in the order of `compare`.
template <typename T>
bool precedes(const T &a, const T &b) {
  if constexpr (std::is_floating_point_v<T>)
    return a < b || (std::isnan(b) && !std::isnan(a));
  else if constexpr (std::is_same_v<T, Interval>)
    return a.span() < b.span();
  else
    return a < b;
}

/// Finds the extremes of some values, and adds the values to `sketch`.
Bounds::Extremes survey(PhysicalType type, const void *array, size_t count,
                        DistinctSketch *sketch) {
  return visitPhysical(type, [&]<typename T>() -> Bounds::Extremes {
    const std::span values(static_cast<const T *>(array), count);
    if (sketch)
      for (const T &value : values)
        sketch->add(hashValue(value));
    if (type <= PhysicalType::Int64) {
      const IntegerRange range = simd::findRange(type, array, count);
      return {Datum::of(range.min), Datum::of(range.max)};
    }
    const T *min = values.data();
    const T *max = min;
    for (const T &value : values) {
      if (precedes(value, *min))
        min = &value;
      else if (precedes(*max, value))
        max = &value;
    }
    return {Datum::of(*min), Datum::of(*max)};
  });
}

/// Strings as positions in a list of the distinct ones.
struct CodedStrings {
  std::vector<StringView> entries;
  std::vector<int16_t> codes;

  void sort() {
    std::vector<int16_t> order(entries.size());
    std::iota(order.begin(), order.end(), int16_t{0});
    std::ranges::sort(order, {}, [&](int16_t code) { return entries[code]; });
    std::vector<int16_t> rank(entries.size());
    for (size_t i = 0; i < order.size(); ++i)
      rank[order[i]] = static_cast<int16_t>(i);
    for (int16_t &code : codes)
      code = rank[code];
    std::ranges::sort(entries);
  }
};

/// Gives nothing if too few strings repeat.
std::optional<CodedStrings> findDistinct(std::span<const StringView> texts) {
  constexpr size_t kTrialRows = 4096;
  // So many are worth a dictionary even if none repeats.
  constexpr size_t kFewStrings = 1024;
  // Strings can be chosen to collide, and would then take quadratic time.
  size_t probesLeft = texts.size() * 16;
  const size_t limit = std::max(kMaxSortedDictionary, texts.size() / 4);
  std::vector<int16_t> slots(std::bit_ceil(4 * std::min(limit, texts.size())),
                             -1);
  CodedStrings coded;
  coded.codes.resize(paddedRows(texts.size()));
  for (size_t row = 0; row < texts.size(); ++row) {
    size_t slot = hashValue(texts[row]) & (slots.size() - 1);
    while (slots[slot] >= 0 && coded.entries[slots[slot]] != texts[row]) {
      slot = (slot + 1) & (slots.size() - 1);
      if (coded.entries.size() > kMaxSortedDictionary && --probesLeft == 0)
        return std::nullopt;
    }
    if (slots[slot] < 0) {
      slots[slot] = static_cast<int16_t>(coded.entries.size());
      coded.entries.push_back(texts[row]);
    }
    coded.codes[row] = slots[slot];
    const bool isTrial = row == kTrialRows || row + 1 == texts.size();
    if (coded.entries.size() > limit ||
        (isTrial && coded.entries.size() > std::max(kFewStrings, row / 10 * 9)))
      return std::nullopt;
  }
  return coded;
}

} // namespace

std::shared_ptr<const Block>
BlockEncoder::encode(Chunk &chunk, size_t stringBytes,
                     std::span<DistinctSketch> sketches) {
  auto block = std::make_shared<Block>();
  block->rows = chunk.size();
  block->stringBytes = stringBytes;
  block->columns.reserve(chunk.columnCount());
  usesSlabs = !block->isSmall();
  for (size_t column = 0; column < chunk.columnCount(); ++column)
    block->columns.push_back(encodeColumn(
        chunk, column, sketches.empty() ? nullptr : &sketches[column]));
  return block;
}

Segment BlockEncoder::encodeColumn(Chunk &chunk, size_t column,
                                   DistinctSketch *sketch) {
  const PhysicalType type = chunk.format(column).type;
  const size_t rows = chunk.size();
  const void *values = chunk.values(column);
  Segment segment;
  if (!encodeNulls(segment, chunk, column))
    return segment;
  if (type == PhysicalType::String) {
    const std::span texts(chunk.values<StringView>(column), rows);
    if (!encodeDictionary(segment, texts))
      encodeOffsets(segment, texts);
    const auto &dictionary = segment.dictionary;
    segment.bounds.extremes =
        dictionary ? survey(type, dictionary->values, dictionary->size, sketch)
                   : survey(type, values, rows, sketch);
    return segment;
  }
  const auto [min, max] =
      segment.bounds.extremes.emplace(survey(type, values, rows, sketch));
  if (isInteger(type))
    encodeIntegers(segment, type, values, rows,
                   {min.as<Int128>(), max.as<Int128>()});
  else
    encodeVerbatim(segment, type, values, rows);
  return segment;
}

std::byte *BlockEncoder::allocate(Segment &segment, size_t size) {
  constexpr size_t kHugePage = size_t{2} << 20;
  constexpr size_t kLargestSlab = 16 * kHugePage;
  size = (size + Buffer::kAlignment - 1) & ~(Buffer::kAlignment - 1);
  allocated += size;
  // Slabs grow with the table, so that the unused part stays small beside it.
  const size_t slabSize = std::min(std::bit_floor(allocated / 2), kLargestSlab);
  if (!usesSlabs || slabSize < kHugePage || size > slabSize / 4)
    return segment.memory.emplace_back(std::make_shared<Buffer>(memory, size))
        ->data();
  if (!slab || size > slab->size() - slabUsed) {
    slab = std::make_shared<Buffer>(memory, slabSize - Buffer::kAlignment);
    slabUsed = 0;
  }
  segment.memory.push_back(slab);
  return slab->data() + std::exchange(slabUsed, slabUsed + size);
}

/// Gives each NULL the value of another row, so that the encodings need not
/// know of NULLs. Gives false, and completes the segment, if there is none.
bool BlockEncoder::encodeNulls(Segment &segment, Chunk &chunk, size_t column) {
  const size_t rows = chunk.size();
  const uint8_t *nulls = chunk.nulls(column);
  const IntegerRange flags = simd::findRange(PhysicalType::Int8, nulls, rows);
  segment.bounds.mayHaveNulls = flags.max != 0;
  segment.bounds.mayHaveValues = flags.min == 0;
  if (!segment.bounds.mayHaveNulls)
    return true;

  const size_t maskSize = paddedRows(rows) / 8;
  auto *valid = static_cast<uint64_t *>(
      std::memset(allocate(segment, maskSize), 0, maskSize));
  simd::markRange(PhysicalType::Int8, nulls, rows, 0, 0, valid);
  segment.valid = valid;
  if (!segment.bounds.mayHaveValues) {
    encodeVerbatim(segment, PhysicalType::Int8, nulls, rows);
    segment.dictionary.emplace();
    return false;
  }

  visitPhysical(chunk.format(column).type, [&]<typename T>() {
    T *values = chunk.values<T>(column);
    const T filler = values[std::find(nulls, nulls + rows, 0) - nulls];
    for (size_t row = 0; row < rows; ++row)
      values[row] = nulls[row] ? filler : values[row];
  });
  return true;
}

void BlockEncoder::encodeIntegers(Segment &segment, PhysicalType type,
                                  const void *values, size_t rows,
                                  const IntegerRange &range) {
  // A UUID may lie so near the end of 128 bits that base plus lane overflows.
  const LogicalType widest =
      LogicalType::decimal(LogicalType::kMaxDecimalDigits, 0);
  if (widthOf(range) > UINT64_MAX || !widest.range().contains(range)) {
    encodeVerbatim(segment, type, values, rows);
    return;
  }
  const auto half = static_cast<Int128>(widthOf(range) / 2);
  segment.type = IntegerRange{0, half}.narrowestType();
  // Without a base, a scan can often deliver the block's own bytes.
  const IntegerRange lanes = laneRange(segment.type);
  segment.base = lanes.contains(range) ? 0 : range.min - lanes.min;
  std::byte *out =
      allocate(segment, paddedRows(rows) * byteWidth(segment.type));
  segment.values = out;
  if (type != PhysicalType::Int128) {
    simd::convert(type, values, rows, nullptr,
                  static_cast<int64_t>(-segment.base), segment.type, out);
    return;
  }
  visitLane(segment.type, [&]<typename T>() {
    for (size_t row = 0; row < rows; ++row)
      reinterpret_cast<T *>(out)[row] = static_cast<T>(
          static_cast<const Int128 *>(values)[row] - segment.base);
  });
}

void BlockEncoder::encodeVerbatim(Segment &segment, PhysicalType type,
                                  const void *values, size_t rows) {
  std::byte *out = allocate(segment, paddedRows(rows) * byteWidth(type));
  std::memcpy(out, values, rows * byteWidth(type));
  segment.type = type;
  segment.values = out;
}

bool BlockEncoder::encodeDictionary(Segment &segment,
                                    std::span<const StringView> texts) {
  std::optional<CodedStrings> coded = findDistinct(texts);
  if (!coded)
    return false;
  const size_t size = coded->entries.size();
  if (size <= kMaxSortedDictionary)
    coded->sort();
  encodeIntegers(segment, PhysicalType::Int16, coded->codes.data(),
                 texts.size(), {0, size - 1});

  const size_t viewBytes = paddedRows(size) * sizeof(StringView);
  std::byte *room = allocate(segment, viewBytes + totalLength(coded->entries));
  auto *views = reinterpret_cast<StringView *>(room);
  auto *next = reinterpret_cast<char *>(room + viewBytes);
  segment.dictionary = {.values = views, .size = size};
  for (const StringView &entry : coded->entries) {
    std::memcpy(next, entry.data(), entry.size());
    *views++ = StringView({next, entry.size()});
    next += entry.size();
  }
  return true;
}

/// Points `texts` at the segment's copies, so that its extremes can too.
void BlockEncoder::encodeOffsets(Segment &segment,
                                 std::span<StringView> texts) {
  const auto isNull = [&](size_t row) {
    return segment.valid && !isSet(segment.valid, row);
  };
  size_t length = 0;
  for (size_t row = 0; row < texts.size(); ++row)
    length += isNull(row) ? 0 : texts[row].size();
  segment.type =
      length <= INT32_MAX ? PhysicalType::Int32 : PhysicalType::Int64;
  std::byte *room =
      allocate(segment, (texts.size() + 1) * byteWidth(segment.type));
  auto *bytes = reinterpret_cast<char *>(allocate(segment, length));
  segment.values = room;
  segment.bytes = bytes;

  std::optional<StringView> filler;
  visitLane(segment.type, [&]<typename Offset>() {
    auto *offsets = reinterpret_cast<Offset *>(room);
    char *next = bytes;
    *offsets++ = 0;
    for (size_t row = 0; row < texts.size(); ++row) {
      StringView &text = texts[row];
      if (!isNull(row)) {
        std::memcpy(next, text.data(), text.size());
        if (!text.isInline())
          text = StringView({next, text.size()});
        next += text.size();
        filler = text;
      }
      *offsets++ = static_cast<Offset>(next - bytes);
    }
  });
  for (size_t row = 0; segment.valid && filler && row < texts.size(); ++row)
    if (isNull(row))
      texts[row] = *filler;
}

} // namespace plait::storage
