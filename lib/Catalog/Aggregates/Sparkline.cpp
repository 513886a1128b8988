// Histograms of a few characters. Both states have a fixed size, and give the
// same picture in whatever order rows come and states merge.

#include "Define.h"
#include "plait/Support/Hash.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace plait::aggregates {
namespace {

constexpr size_t kMostBars = 10;

/// Only what is empty is blank, so that a rare value still shows.
KernelStatus draw(KernelContext &context, std::span<const double> heights,
                  Datum &result) {
  constexpr std::string_view kBars[] = {" ", "▁", "▂", "▃", "▄",
                                        "▅", "▆", "▇", "█"};
  const double tallest = std::ranges::max(heights);
  std::array<char, kMostBars * kBars[1].size()> text{};
  size_t size = 0;
  for (const double height : heights) {
    const long level = std::lround(height / tallest * 8);
    const std::string_view bar = kBars[height > 0 ? std::max(level, 1L) : 0];
    size += bar.copy(text.data() + size, bar.size());
  }
  result = Datum::of(StringView({text.data(), size}));
  return keepBytes(context, PhysicalType::String, result)
             ? KernelStatus::Done
             : KernelStatus::Failed;
}

/// Counts values in bins whose width is a power of two, so that they join
/// exactly when the range grows.
struct ValueHistogram {
  static constexpr int64_t kBins = 60;

  /// A ring, in which a bin keeps its place as the range grows downwards.
  std::array<uint64_t, kBins> counts;
  double least, most;
  /// The inverse of the bins' width; 0 before the first value.
  double scale;
  /// Whether a value `n` stands for all from `n` to `n + 1`.
  bool whole;

  static std::optional<LogicalType> resultType(Types types) {
    const bool fits = types[0].isIntegerBacked() || types[0].isFloat();
    return fits ? std::optional<LogicalType>(TypeId::Text) : std::nullopt;
  }

  static size_t placeOf(int64_t bin) { return (bin % kBins + kBins) % kBins; }
  int64_t binOf(double value) const {
    // The product of a tiny negative value may round to zero.
    return std::min(static_cast<int64_t>(std::floor(value * scale)),
                    value < 0 ? int64_t{-1} : INT64_MAX);
  }

  /// Takes the finest bins, none finer than `finest`, that span the new range.
  void cover(double low, double high, double finest) {
    constexpr double kExactBins = 0x1p52;
    const ValueHistogram before = *this;
    least = before.scale > 0 ? std::min(low, least) : low;
    most = before.scale > 0 ? std::max(high, most) : high;
    scale = before.scale > 0 ? std::min(finest, scale) : finest;
    while (std::max(-least, most) * scale > kExactBins ||
           binOf(most) - binOf(least) >= kBins)
      scale /= 2;
    if (before.scale > scale) {
      counts = {};
      addCounts(before);
    }
  }

  void addCounts(const ValueHistogram &finer) {
    const int shift = std::min(std::ilogb(finer.scale) - std::ilogb(scale), 63);
    for (int64_t bin = finer.binOf(finer.least); bin <= finer.binOf(finer.most);
         ++bin)
      counts[placeOf(bin >> shift)] += finer.counts[placeOf(bin)];
  }

  bool update(AggregateContext &, const Datum *arguments, ArgumentInfo info) {
    if (info.anyNull())
      return true;
    whole = isInteger(info.type(0));
    const double value = whole ? static_cast<double>(arguments[0].as<Int128>())
                               : arguments[0].as<double>();
    if (!std::isfinite(value))
      return true;
    if (scale == 0 || value < least || value > most)
      cover(value, value, whole ? 1 : 0x1p200);
    ++counts[placeOf(binOf(value))];
    return true;
  }

  void merge(const ValueHistogram &later) {
    if (later.scale == 0)
      return;
    whole = later.whole;
    cover(later.least, later.most, later.scale);
    addCounts(later);
  }

  /// A bin that straddles bars is shared between them.
  KernelStatus finish(KernelContext &context, LogicalType,
                      Datum &result) const {
    if (scale == 0)
      return KernelStatus::Null;
    std::array<double, kMostBars> heights{1};
    if (least == most)
      return draw(context, std::span(heights).first(1), result);

    // Positions count in bins, from the start of the first.
    const int64_t first = binOf(least);
    const double begin = least * scale - first;
    const double end = most * scale - first + (whole ? scale : 0);
    const auto bars = static_cast<size_t>(
        whole ? std::min<double>(most - least + 1, kMostBars) : kMostBars);
    const double width = (end - begin) / bars;
    heights = {};
    for (int64_t bin = 0; bin <= binOf(most) - first; ++bin) {
      const auto count = static_cast<double>(counts[placeOf(first + bin)]);
      const double from = (std::max<double>(bin, begin) - begin) / width;
      const double to = (std::min<double>(bin + 1, end) - begin) / width;
      if (!(from < to)) {
        heights[bars - 1] += count;
        continue;
      }
      for (auto bar = static_cast<size_t>(from); bar < bars && bar < to; ++bar)
        heights[bar] +=
            count *
            (std::min<double>(bar + 1, to) - std::max<double>(bar, from)) /
            (to - from);
    }
    return draw(context, std::span(heights).first(bars), result);
  }
};

/// Counts the values with the smallest hashes: all if there are few, and else a
/// fair sample.
struct FrequencyHistogram {
  struct Entry {
    uint64_t hash;
    uint64_t count;
  };
  /// By their hashes.
  std::array<Entry, 31> entries;
  size_t size;

  static std::optional<LogicalType> resultType(Types) { return TypeId::Text; }

  void add(Entry entry) {
    if (size == entries.size() && entry.hash > entries.back().hash)
      return;
    Entry *end = entries.data() + size;
    Entry *place = std::ranges::lower_bound(entries.data(), end, entry.hash, {},
                                            &Entry::hash);
    if (place != end && place->hash == entry.hash) {
      place->count += entry.count;
      return;
    }
    size = std::min(size + 1, entries.size());
    std::shift_right(place, entries.data() + size, 1);
    *place = entry;
  }

  bool update(AggregateContext &, const Datum *arguments, ArgumentInfo info) {
    if (!info.anyNull())
      add({hashDatum(info.type(0), arguments[0]), 1});
    return true;
  }

  void merge(const FrequencyHistogram &later) {
    for (size_t i = 0; i < later.size; ++i)
      add(later.entries[i]);
  }

  KernelStatus finish(KernelContext &context, LogicalType,
                      Datum &result) const {
    if (size == 0)
      return KernelStatus::Null;
    std::array<double, std::tuple_size_v<decltype(entries)>> heights{};
    std::ranges::transform(entries, heights.begin(), &Entry::count);
    std::ranges::sort(heights, std::greater());
    return draw(context, std::span(heights).first(std::min(size, kMostBars)),
                result);
  }
};

} // namespace

Aggregate defineValueHistogram() {
  return define<ValueHistogram>("value_histogram", 1);
}

Aggregate defineFrequencyHistogram() {
  return define<FrequencyHistogram>("frequency_histogram", 1);
}

} // namespace plait::aggregates
