#include "IntegerSet.h"

#include "Lanes.h"
#include "plait/Storage/Simd.h"

namespace plait::storage {
namespace {

/// A pass per range beats a lookup per row up to here.
constexpr size_t kMaxSimdRanges = 8;
constexpr UInt128 kMaxOwnBitmapBits = 1 << 22;

/// The ranges from the first that reaches `value` on.
std::span<const IntegerRange> reaching(std::span<const IntegerRange> ranges,
                                       Int128 value) {
  return {std::ranges::lower_bound(ranges, value, {}, &IntegerRange::max),
          ranges.end()};
}

template <typename Test>
void keepIntegersIf(const Slice &slice, Selection &selection,
                    const Test &test) {
  visitInteger(slice.type, [&]<typename T>() {
    const T *values = static_cast<const T *>(slice.values);
    selection.keepIf(
        [&](size_t row) { return test(slice.base + values[row]); });
  });
}

} // namespace

void keepRanges(std::span<const IntegerRange> ranges, bool negated,
                const Slice &slice, Selection &selection) {
  const bool fewLeft =
      selection.count() * 128 < selection.rows() * byteWidth(slice.type);
  if (fewLeft || slice.type == PhysicalType::Int128 ||
      ranges.size() > kMaxSimdRanges) {
    keepIntegersIf(slice, selection, [&](Int128 value) {
      const auto rest = reaching(ranges, value);
      return (!rest.empty() && rest.front().min <= value) != negated;
    });
    return;
  }
  const IntegerRange lanes = laneRange(slice.type);
  RowMask inside{};
  for (const IntegerRange &range : ranges) {
    const Int128 min = std::max(range.min, slice.base + lanes.min);
    const Int128 max = std::min(range.max, slice.base + lanes.max);
    if (min <= max)
      simd::markRange(slice.type, slice.values, selection.rows(),
                      static_cast<int64_t>(min - slice.base),
                      static_cast<int64_t>(max - slice.base), inside.data());
  }
  if (negated)
    selection.drop(inside.data());
  else
    selection.keep(inside.data());
}

IntegerSet::IntegerSet(const RangeFilter &filter) {
  IntegerRange range = LogicalType(TypeId::Uuid).range();
  const auto stepInside = [](const auto &bound, int step, Int128 &edge) {
    return !bound ||
           !__builtin_add_overflow(bound->value.template as<Int128>(),
                                   bound->inclusive ? 0 : step, &edge);
  };
  if (stepInside(filter.lower, 1, range.min) &&
      stepInside(filter.upper, -1, range.max) && range.min <= range.max)
    ranges.push_back(range);
}

IntegerSet::IntegerSet(const SetFilter &filter) : negated(filter.negated) {
  std::vector<Int128> values;
  values.reserve(filter.values.size());
  for (const Value &value : filter.values)
    values.push_back(value.as<Int128>());
  std::ranges::sort(values);
  for (const Int128 value : values)
    add(value);
  useBitmapIfFaster();
}

IntegerSet::IntegerSet(const KeyFilter &filter) {
  if (filter.min > filter.max)
    return;
  ranges.push_back({filter.min, filter.max});
  if (widthOf(ranges.front()) <= UINT32_MAX)
    bitmap = filter.bits;
}

IntegerSet::IntegerSet(const Dictionary &dictionary,
                       const Predicate &predicate) {
  const auto *entries = static_cast<const std::byte *>(dictionary.values);
  for (size_t first = 0; first < dictionary.size; first += kBatchSize) {
    Selection passed(std::min<size_t>(kBatchSize, dictionary.size - first));
    predicate.refine({.type = dictionary.type,
                      .values = entries + first * byteWidth(dictionary.type)},
                     passed);
    for (const size_t position : passed.positions())
      add(first + position);
  }
  useBitmapIfFaster();
}

void IntegerSet::add(Int128 value) {
  if (!ranges.empty() &&
      (value <= ranges.back().max || value - 1 == ranges.back().max))
    ranges.back().max = value;
  else
    ranges.push_back({value, value});
}

void IntegerSet::useBitmapIfFaster() {
  if (ranges.size() <= kMaxSimdRanges)
    return;
  const IntegerRange hull = ranges.front().join(ranges.back());
  if (widthOf(hull) >= kMaxOwnBitmapBits)
    return;
  ownBitmap.resize(static_cast<size_t>(widthOf(hull)) / 32 + 1);
  for (const IntegerRange &range : ranges)
    for (auto bit = static_cast<size_t>(range.min - hull.min);
         bit <= static_cast<size_t>(range.max - hull.min); ++bit)
      ownBitmap[bit / 32] |= 1U << (bit % 32);
  bitmap = ownBitmap.data();
  ranges = {hull};
}

void IntegerSet::refine(const Slice &slice, Selection &selection) const {
  if (!bitmap) {
    keepRanges(ranges, negated, slice, selection);
  } else if (negated) {
    Selection members(selection.rows());
    members.keep(selection.mask());
    keepMembers(slice, members);
    selection.drop(members.mask());
  } else {
    keepMembers(slice, selection);
  }
}

void IntegerSet::keepMembers(const Slice &slice, Selection &selection) const {
  keepRanges(ranges, false, slice, selection);
  const Int128 min = ranges.front().min;
  if (selection.count() * 3 < selection.rows() ||
      slice.type == PhysicalType::Int128) {
    keepIntegersIf(slice, selection, [&](Int128 value) {
      const auto offset = static_cast<uint32_t>(value - min);
      return ((bitmap[offset / 32] >> (offset % 32)) & 1) != 0;
    });
    return;
  }
  std::array<uint32_t, kBatchSize> offsets;
  simd::convert(slice.type, slice.values, paddedRows(selection.rows()), nullptr,
                static_cast<int64_t>(slice.base - min), PhysicalType::Int32,
                offsets.data());
  RowMask members{};
  simd::markMembers(offsets.data(), selection.rows(), bitmap,
                    static_cast<uint32_t>(widthOf(ranges.front())),
                    members.data());
  selection.keep(members.data());
}

Verdict IntegerSet::judge(const Datum &min, const Datum &max) const {
  const IntegerRange values{min.as<Int128>(), max.as<Int128>()};
  const auto rest = reaching(ranges, values.min);
  if (rest.empty() || rest.front().min > values.max)
    return invertIf(negated, Verdict::None);
  if (!bitmap && rest.front().contains(values))
    return invertIf(negated, Verdict::All);
  return Verdict::Some;
}

double IntegerSet::cost() const {
  if (bitmap)
    return 12;
  return ranges.size() > kMaxSimdRanges
             ? 200
             : std::max(1.0, static_cast<double>(ranges.size()));
}

} // namespace plait::storage
