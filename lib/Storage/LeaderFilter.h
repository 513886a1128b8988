#pragma once

#include "FilterChain.h"

namespace plait::storage {

/// Serves one reader of a scan that has `ScanRequest::leaders`. It remembers
/// the best values so far, and keeps a filter that drops all worse ones.
class LeaderFilter {
public:
  LeaderFilter(const Leaders &wanted, size_t column, LogicalType type)
      : wanted(wanted), column(column), type(type) {}

  /// A value that enough rows reach, as far as the bounds of morsels tell. It
  /// spares a scan of rising values from taking each batch for the best.
  std::optional<Value>
  findFirstLimit(SliceSource &source,
                 std::span<const CompiledFilter> filters) const;
  /// From now on, drops the values that come after `limit`.
  void narrowTo(const Value &limit);

  /// Notes delivered values. Gives whether the filter has narrowed.
  bool note(const Vector &values, PhysicalType as, size_t count);

  /// Null until there is a limit.
  FilterChain *filter() { return chain ? &*chain : nullptr; }

private:
  bool precedes(const Datum &a, const Datum &b) const {
    const std::weak_ordering order = compare(type.physical(), a, b);
    return wanted.descending ? std::is_gt(order) : std::is_lt(order);
  }

  Leaders wanted;
  size_t column;
  LogicalType type;
  /// A heap, with the worst on top.
  std::vector<Value> best;
  std::unique_ptr<ScanFilter> range;
  CompiledFilter compiled;
  std::optional<FilterChain> chain;
};

} // namespace plait::storage
