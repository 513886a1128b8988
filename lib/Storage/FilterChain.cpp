#include "FilterChain.h"

#include <limits>

namespace plait::storage {
namespace {

constexpr uint64_t kBatchesPerReview = 16;
/// A hint that passes more costs more than the probes that it saves.
constexpr double kUselessShare = 0.8;
/// It is tried again after this many reviews, since the data may be clustered.
constexpr int kReviewsOfRest = 16;

Verdict judgeValues(const Predicate &predicate, const Bounds &bounds) {
  if (!bounds.extremes)
    return Verdict::Some;
  const Verdict verdict =
      predicate.judge(bounds.extremes->min, bounds.extremes->max);
  const Datum nan = Datum::of(std::numeric_limits<double>::quiet_NaN());
  if (bounds.mayHaveNan && predicate.judge(nan, nan) != verdict)
    return Verdict::Some;
  return verdict;
}

Verdict judge(const CompiledFilter &filter, const Bounds &bounds) {
  const bool keepsNulls = !filter.predicate;
  if (!bounds.mayHaveValues)
    return invertIf(keepsNulls, Verdict::None);
  const Verdict onValues =
      keepsNulls ? Verdict::None : judgeValues(*filter.predicate, bounds);
  if (bounds.mayHaveNulls && onValues != invertIf(keepsNulls, Verdict::None))
    return Verdict::Some;
  return onValues;
}

} // namespace

bool passesWhole(std::span<const CompiledFilter> filters, SliceSource &source) {
  return std::ranges::all_of(filters, [&](const CompiledFilter &filter) {
    return judge(filter, source.bounds(filter.column)) == Verdict::All;
  });
}

FilterChain::FilterChain(std::span<const CompiledFilter> filters) {
  for (const CompiledFilter &filter : filters)
    steps.push_back({.filter = &filter,
                     .cost = filter.predicate ? filter.predicate->cost() : 1});
  review();
}

bool FilterChain::enterMorsel(SliceSource &source) {
  for (Step &step : steps) {
    const Verdict verdict =
        judge(*step.filter, source.bounds(step.filter->column));
    if (verdict == Verdict::None)
      return false;
    step.passesMorsel = verdict == Verdict::All;
  }
  for (const Step &step : steps)
    if (!step.passesMorsel)
      source.offer(*step.filter->original, [&](const Bounds &bounds) {
        return judge(*step.filter, bounds) != Verdict::None;
      });
  return true;
}

void FilterChain::apply(SliceCache &slices, Selection &selection) {
  for (Step &step : steps) {
    if (selection.empty())
      break;
    if (step.passesMorsel || step.rest > 0)
      continue;
    step.tested += static_cast<double>(selection.count());
    step.apply(slices.get(step.filter->column, selection), selection);
    step.passed += static_cast<double>(selection.count());
  }
  if (++batches % kBatchesPerReview == 0)
    review();
}

void FilterChain::review() {
  std::ranges::stable_sort(steps, {}, &Step::costPerDroppedRow);
  for (Step &step : steps) {
    if (step.rest > 0)
      --step.rest;
    else if (step.filter->isHint && step.tested >= kBatchSize &&
             step.passed > kUselessShare * step.tested)
      step.rest = kReviewsOfRest;
    step.tested /= 2;
    step.passed /= 2;
  }
}

void FilterChain::Step::apply(const Slice &slice, Selection &selection) {
  const Predicate *predicate = filter->predicate.get();
  if (!predicate) {
    selection.drop(slice.valid ? slice.valid : selection.mask());
    return;
  }
  if (slice.valid)
    selection.keep(slice.valid);
  if (slice.dictionary) {
    if (slice.dictionary->id != dictionaryId) {
      codes = std::make_unique<IntegerSet>(*slice.dictionary, *predicate);
      dictionaryId = slice.dictionary->id;
    }
    predicate = codes.get();
  }
  cost = predicate->cost();
  predicate->refine(slice, selection);
}

double FilterChain::Step::costPerDroppedRow() const {
  // A filter that has seen no rows is taken to drop half.
  return cost * (tested + 2) / (tested - passed + 1);
}

} // namespace plait::storage
