#include "ColumnSummary.h"

#include "Lanes.h"

#include <cmath>

namespace plait::storage {

void ColumnSummary::add(const Segment &segment, MemoryAccount &memory) {
  hasNulls |= segment.bounds.mayHaveNulls;
  const auto &extremes = segment.bounds.extremes;
  if (!extremes)
    return;
  if (type.isIntegerBacked()) {
    const IntegerRange more{extremes->min.as<Int128>(),
                            extremes->max.as<Int128>()};
    range = range.value_or(more).join(more);
  }
  if (!type.isString() || !hasFewStrings)
    return;
  if (segment.dictionary && segment.dictionary->size <= kMaxSortedDictionary) {
    addStrings(*segment.dictionary, memory);
    hasFewStrings = strings->entries.size() <= kMaxSortedDictionary;
  } else {
    hasFewStrings = false;
  }
  if (!hasFewStrings)
    strings.reset();
}

void ColumnSummary::addStrings(const Dictionary &more, MemoryAccount &memory) {
  SortedStrings grown = strings ? *strings : SortedStrings();
  std::vector<StringView> missing;
  std::ranges::set_difference(
      std::span(static_cast<const StringView *>(more.values), more.size),
      grown.entries, std::back_inserter(missing));
  if (missing.empty())
    return;
  // The block may later be merged away, so its strings are copied.
  Arena &arena = *grown.bytes.emplace_back(std::make_shared<Arena>(memory));
  for (const StringView &text : missing)
    grown.entries.push_back(arena.keep(text));
  std::ranges::inplace_merge(grown.entries,
                             grown.entries.end() - std::ssize(missing));
  strings = std::make_shared<SortedStrings>(std::move(grown));
}

ColumnStatistics ColumnSummary::statistics(size_t rows) const {
  ColumnStatistics result{.nullable = hasNulls};
  if (strings) {
    result.dictionary = strings->entries;
    result.distinctValues = static_cast<double>(result.dictionary.size());
    return result;
  }
  auto most = static_cast<double>(rows);
  if (type.isIntegerBacked()) {
    result.range = range.value_or(IntegerRange());
    most = std::min(most, static_cast<double>(widthOf(*result.range)) + 1);
  }
  result.distinctValues = std::min(std::round(sketch.estimate()), most);
  return result;
}

} // namespace plait::storage
