#include "Accumulators.h"
#include "FrameFinder.h"

namespace plait::runtime {
namespace {

/// Aggregates frames that move forwards, in constant time a row and without
/// ever subtracting, which floats would not survive.
///
/// A frame is cut at `middle`. The rows after the cut are added to one state as
/// the end moves on. For each row before it, the state of the rows from there
/// to the cut was computed beforehand. When the start passes the cut, the cut
/// moves to the end.
template <typename Accumulator>
class SlidingEvaluator final : public CallEvaluator {
public:
  /// Unless `canMerge`, a frame whose start has moved is aggregated anew.
  SlidingEvaluator(const CallSite &site, Accumulator accumulator, bool canMerge)
      : site(site), accumulator(std::move(accumulator)), canMerge(canMerge) {}

  void evaluate(const Partition &partition) override {
    FrameFinder frames(site, partition);
    cutAt({partition.begin, partition.begin});
    std::optional<RowRange> previous;
    partition.forEachRow([&](size_t row, size_t group) {
      const RowRange frame = frames.find(row, group);
      if (std::exchange(previous, frame) == frame)
        return site.result.copy(row, site.result, row - 1);
      if (frame.begin < first || frame.begin > middle || frame.end < end)
        cutAt({frame.begin, canMerge ? frame.end : frame.begin});
      for (; end < frame.end; ++end)
        accumulator.add(after, end);
      if (frame.begin == middle)
        return accumulator.emit(after, row);
      State whole = before.template data<State>()[frame.begin - first];
      accumulator.merge(whole, after);
      accumulator.emit(whole, row);
    });
  }

private:
  using State = typename Accumulator::State;

  /// Puts the cut after `rows`.
  void cutAt(RowRange rows) {
    first = rows.begin;
    middle = end = rows.end;
    after = State();
    if (before.size() < rows.size() * sizeof(State))
      before = Buffer(site.query.memory(), 2 * rows.size() * sizeof(State));
    auto *states = before.template data<State>();
    for (size_t i = rows.size(); i-- > 0;) {
      states[i] = State();
      accumulator.add(states[i], first + i);
      if (i + 1 < rows.size())
        accumulator.merge(states[i], states[i + 1]);
    }
  }

  CallSite site;
  Accumulator accumulator;
  bool canMerge;
  size_t first = 0;
  size_t middle = 0;
  size_t end = 0;
  Buffer before;
  State after{};
};

template <typename Accumulator>
std::unique_ptr<CallEvaluator>
slide(const CallSite &site, Accumulator accumulator, bool canMerge = true) {
  return std::make_unique<SlidingEvaluator<Accumulator>>(
      site, std::move(accumulator), canMerge);
}

std::unique_ptr<CallEvaluator> slideKernels(const CallSite &site,
                                            const Aggregate &kernels) {
  using accumulators::KernelCaller;
  constexpr size_t kUsualBytes = 48;
  if (kernels.stateSize <= kUsualBytes)
    return slide(site, KernelCaller<kUsualBytes>(site, kernels),
                 !kernels.mergeConsumes);
  return slide(site, KernelCaller<Aggregate::kMostStateBytes>(site, kernels),
               !kernels.mergeConsumes);
}

} // namespace

std::unique_ptr<CallEvaluator> createAggregateEvaluator(const CallSite &site) {
  using namespace accumulators;
  if (const auto *kernels = std::get_if<const Aggregate *>(&site.call.function))
    return slideKernels(site, **kernels);
  const auto function = std::get<WindowFunction>(site.call.function);
  const WindowColumn values =
      site.call.arguments.empty() ? WindowColumn() : site.argument(0);
  if (function == WindowFunction::Count)
    return slide(site, Count{values, site.result});
  if (function != WindowFunction::Sum)
    return slide(site, Choice{values, site.result, function});
  return visitPhysical(values.type, [&]<typename T>() {
    if constexpr (std::is_class_v<T> || std::is_same_v<T, float>)
      return std::unique_ptr<CallEvaluator>();
    else
      return slide(site, Sum<T>{values, site.result, site.call});
  });
}

} // namespace plait::runtime
