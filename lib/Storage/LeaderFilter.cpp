#include "LeaderFilter.h"

namespace plait::storage {

std::optional<Value>
LeaderFilter::findFirstLimit(SliceSource &source,
                             std::span<const CompiledFilter> filters) const {
  std::optional<Value> limit;
  for (uint64_t morsel = 0; source.canGoBack() && source.openMorsel(morsel);
       ++morsel) {
    const Bounds bounds = source.bounds(column);
    if (!bounds.extremes || bounds.mayHaveNulls || bounds.mayHaveNan ||
        !passesWhole(filters, source) || source.nextRows() < wanted.count)
      continue;
    const Datum &worst =
        wanted.descending ? bounds.extremes->min : bounds.extremes->max;
    if (!limit || precedes(worst, limit->datum()))
      limit = Value(type, worst);
  }
  return limit;
}

void LeaderFilter::narrowTo(const Value &limit) {
  auto narrower = std::make_unique<ScanFilter>(column, RangeFilter());
  auto &[lower, upper] = std::get<RangeFilter>(narrower->test);
  (wanted.descending ? lower : upper) = {limit};
  compiled = {.column = column,
              .predicate = compilePredicate(*narrower, type.physical()),
              .original = narrower.get()};
  range = std::move(narrower);
  chain.emplace(std::span(&compiled, 1));
}

bool LeaderFilter::note(const Vector &values, PhysicalType as, size_t count) {
  const auto at = [&](size_t row) {
    return Datum::load(as, values.values, row);
  };
  const auto before = [&](const Value &a, const Value &b) {
    return precedes(a.datum(), b.datum());
  };
  // Starting at the better end, a sorted batch changes the heap least often.
  const bool backwards = precedes(at(count - 1), at(0));
  bool changed = false;
  for (size_t i = 0; i < count; ++i) {
    const size_t row = backwards ? count - 1 - i : i;
    const bool isFull = best.size() == wanted.count;
    if ((values.nulls && values.nulls[row] != 0) ||
        (isFull && !precedes(at(row), best.front().datum())))
      continue;
    if (isFull) {
      std::ranges::pop_heap(best, before);
      best.pop_back();
    }
    best.emplace_back(type, at(row));
    std::ranges::push_heap(best, before);
    changed = true;
  }
  if (!changed || best.size() < wanted.count)
    return false;
  narrowTo(best.front());
  return true;
}

} // namespace plait::storage
