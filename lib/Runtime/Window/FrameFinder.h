#pragma once

#include "Partition.h"

namespace plait::runtime {

/// Finds each row's frame. A bound at a value moves on from where it was for
/// the row before, so a partition takes linear time.
class FrameFinder {
public:
  FrameFinder(const CallSite &site, const Partition &partition)
      : site(site), frame(site.call.frame), partition(partition),
        cursors{partition.begin, partition.begin} {}

  RowRange find(size_t row, size_t group) {
    const size_t begin = locate</*IsEnd=*/false>(frame.start, row, group);
    return {begin,
            std::max(begin, locate</*IsEnd=*/true>(frame.end, row, group))};
  }

private:
  template <bool IsEnd>
  size_t locate(const Frame::Bound &bound, size_t row, size_t group) {
    if (const auto *offset = std::get_if<int64_t>(&bound)) {
      if (!frame.countsGroups)
        return shift(row + IsEnd, *offset, partition);
      return partition
          .groups[shift(group + IsEnd, *offset, {0, partition.groupCount()})];
    }
    if (const auto *value = std::get_if<Frame::AtValue>(&bound))
      return seek(WindowColumn::of(site.rows, value->column), row, group,
                  IsEnd);
    return IsEnd ? partition.end : partition.begin;
  }

  static size_t shift(size_t position, int64_t offset, RowRange limits) {
    return std::clamp<Int128>(Int128{position} + offset, limits.begin,
                              limits.end);
  }

  /// The first row whose key is at or, for the end, past the row's bound.
  size_t seek(const WindowColumn &bounds, size_t row, size_t group,
              bool isEnd) {
    const WindowColumn keys = WindowColumn::of(site.rows, frame.key);
    if (keys.isNull(row) || bounds.isNull(row))
      return partition.groups[group + (isEnd ? 1 : 0)];
    const SortKey &order = site.options.order.back();
    const Datum bound = bounds.datum(row);
    const auto comesBefore = [&](size_t other) {
      if (keys.isNull(other))
        return order.nullsFirst;
      const auto relation = compare(keys.type, keys.datum(other), bound);
      return std::is_eq(relation) ? isEnd
                                  : std::is_lt(relation) != order.descending;
    };
    size_t &cursor = cursors[isEnd ? 1 : 0];
    while (cursor < partition.end && comesBefore(cursor))
      ++cursor;
    // Adding months can move a later time's bound back, by less than a day.
    while (cursor > partition.begin && !comesBefore(cursor - 1))
      --cursor;
    return cursor;
  }

  const CallSite &site;
  const Frame frame;
  const Partition &partition;
  size_t cursors[2];
};

} // namespace plait::runtime
