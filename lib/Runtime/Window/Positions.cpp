#include "FrameFinder.h"

namespace plait::runtime {
namespace {

class PositionEvaluator final : public CallEvaluator {
public:
  explicit PositionEvaluator(const CallSite &site) : site(site) {}

  void evaluate(const Partition &partition) override {
    const auto number = [&](auto compute) {
      partition.forEachRow([&](size_t row, size_t group) {
        site.result.set(row, compute(row - partition.begin, group));
      });
    };
    const auto rowsBefore = [&](size_t group) -> int64_t {
      return partition.groups[group] - partition.begin;
    };
    const auto size = static_cast<double>(partition.size());
    switch (std::get<WindowFunction>(site.call.function)) {
      using enum WindowFunction;
    case RowNumber:
      return number([](int64_t index, size_t) { return index + 1; });
    case Rank:
      return number(
          [&](size_t, size_t group) { return rowsBefore(group) + 1; });
    case DenseRank:
      return number([](size_t, int64_t group) { return group + 1; });
    case PercentRank:
      return number([&](size_t, size_t group) {
        return rowsBefore(group) / std::max(size - 1, 1.0);
      });
    case CumeDist:
      return number(
          [&](size_t, size_t group) { return rowsBefore(group + 1) / size; });
    case Ntile:
      return divideIntoTiles(partition);
    case Lead:
      return lead(partition);
    default:
      return pickFromFrames(partition);
    }
  }

private:
  /// Where the rows do not divide evenly, the first tiles are one larger.
  void divideIntoTiles(const Partition &partition) const {
    const WindowColumn counts = site.argument(0);
    const auto size = static_cast<int64_t>(partition.size());
    for (size_t row = partition.begin; row < partition.end; ++row) {
      const int64_t tiles = counts.isNull(row) ? 0 : counts.at<int64_t>(row);
      if (tiles <= 0) {
        site.result.set(row, std::nullopt);
        continue;
      }
      const auto index = static_cast<int64_t>(row - partition.begin);
      const int64_t small = size / tiles;
      const int64_t largeTiles = size % tiles;
      site.result.set<int64_t>(row, 1 + (index < largeTiles * (small + 1)
                                             ? index / (small + 1)
                                             : (index - largeTiles) / small));
    }
  }

  void lead(const Partition &partition) const {
    const WindowColumn values = site.argument(0);
    const WindowColumn offsets = site.argument(1);
    const WindowColumn otherwise = site.argument(2);
    for (size_t row = partition.begin; row < partition.end; ++row) {
      // A row before the first wraps round to beyond the last.
      const size_t other = row + offsets.at<int64_t>(row);
      if (offsets.isNull(row))
        site.result.copy(row, values, std::nullopt);
      else if (other >= partition.begin && other < partition.end)
        site.result.copy(row, values, other);
      else
        site.result.copy(row, otherwise, row);
    }
  }

  void pickFromFrames(const Partition &partition) const {
    const WindowColumn values = site.argument(0);
    const WindowColumn places = site.argument(1);
    FrameFinder frames(site, partition);
    partition.forEachRow([&](size_t row, size_t group) {
      const auto [begin, end] = frames.find(row, group);
      const int64_t place = places.isNull(row) ? 0 : places.at<int64_t>(row);
      const size_t other = place > 0 ? begin + place - 1 : end + place;
      site.result.copy(row, values,
                       other >= begin && other < end ? std::optional(other)
                                                     : std::nullopt);
    });
  }

  CallSite site;
};

} // namespace

std::unique_ptr<CallEvaluator> createPositionEvaluator(const CallSite &site) {
  return std::make_unique<PositionEvaluator>(site);
}

} // namespace plait::runtime
