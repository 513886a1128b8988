#pragma once

#include "Partition.h"

#include <array>
#include <cmath>

/// What a window can aggregate. Each has a `State`, whose default is that of no
/// rows, and can `add` a later row to one, `merge` a later state into one, and
/// `emit` one as a row's result.
namespace plait::runtime::accumulators {

struct Count {
  using State = int64_t;

  void add(State &count, size_t row) const {
    count += values.isNull(row) ? 0 : 1;
  }
  static void merge(State &count, State later) { count += later; }
  void emit(State count, size_t row) const { result.set(row, count); }

  WindowColumn values, result;
};

/// Adds `Term`s as doubles, or exactly.
template <typename Term>
struct Sum {
  using Total =
      std::conditional_t<std::is_same_v<Term, double>, double, Int128>;
  struct State {
    Total total = 0;
    bool present = false;
  };

  void add(State &sum, size_t row) const {
    if (!values.isNull(row))
      merge(sum, {values.at<Term>(row), true});
  }

  void merge(State &sum, const State &later) const {
    sum.present |= later.present;
    if constexpr (std::is_same_v<Total, double>) {
      const double before = std::exchange(sum.total, sum.total + later.total);
      if (std::isinf(sum.total) && !std::isinf(before) &&
          !std::isinf(later.total))
        overflow();
    } else if (__builtin_add_overflow(sum.total, later.total, &sum.total)) {
      overflow();
    }
  }

  void emit(const State &sum, size_t row) const {
    if constexpr (std::is_same_v<Total, Int128>) {
      if (!range.contains({sum.total, sum.total}))
        overflow();
      if (result.type != PhysicalType::Int128)
        return result.set(row, sum.present ? std::optional(Datum::of(sum.total))
                                           : std::nullopt);
    }
    result.set(row, sum.total, !sum.present);
  }

  [[noreturn]] void overflow() const {
    throw Error("the result is out of range for " + call.result.str(),
                call.location);
  }

  WindowColumn values, result;
  const WindowCall &call;
  IntegerRange range =
      call.result.isFloat() ? IntegerRange() : call.result.range();
};

/// Picks one of the rows that are not NULL.
struct Choice {
  using State = std::optional<size_t>;

  void add(State &chosen, size_t row) const {
    if (!values.isNull(row))
      merge(chosen, row);
  }

  void merge(State &chosen, State later) const {
    if (later && (!chosen || prefers(*later, *chosen)))
      chosen = later;
  }

  void emit(State chosen, size_t row) const {
    result.copy(row, values, chosen);
  }

  bool prefers(size_t later, size_t earlier) const {
    if (function != WindowFunction::Min && function != WindowFunction::Max)
      return function == WindowFunction::LastNotNull;
    const auto order =
        compare(values.type, values.datum(later), values.datum(earlier));
    return function == WindowFunction::Min ? std::is_lt(order)
                                           : std::is_gt(order);
  }

  WindowColumn values, result;
  WindowFunction function;
};

/// Runs the kernels of an `Aggregate` whose state has at most `Bytes`.
template <size_t Bytes>
class KernelCaller final : AggregateContext {
public:
  using State = std::array<uint64_t, Bytes / sizeof(uint64_t)>;

  KernelCaller(const CallSite &site, const Aggregate &kernels)
      : site(site), kernels(kernels), datums(kernels.arity) {
    for (size_t i = 0; i < kernels.arity; ++i)
      arguments.push_back(site.argument(i));
  }

  void add(State &state, size_t row) {
    uint32_t info = 0;
    for (size_t i = 0; i < arguments.size(); ++i) {
      datums[i] = arguments[i].datum(row);
      info |= ArgumentInfo::typeBits(i, arguments[i].type) |
              (arguments[i].isNull(row) ? ArgumentInfo::nullBit(i) : 0);
    }
    if (!kernels.update(this, &state, datums.data(), info))
      site.query.throwIfStopped();
  }

  void merge(State &state, const State &later) const {
    kernels.merge(&state, &later);
  }

  void emit(const State &state, size_t row) {
    Datum result;
    const KernelStatus status =
        kernels.finish(this, &site.call.result, &state, &result);
    // A frame that is collected anew for each row makes this loop a long one.
    site.query.throwIfStopped();
    site.result.set(row, status == KernelStatus::Done ? std::optional(result)
                                                      : std::nullopt);
  }

private:
  char *allocate(size_t size) noexcept override {
    return site.query.guard([&] { return site.strings.allocate(size); });
  }
  void fail(std::string message) noexcept override {
    site.query.fail(Error(message, site.call.location));
  }

  CallSite site;
  const Aggregate &kernels;
  std::vector<WindowColumn> arguments;
  std::vector<Datum> datums;
};

} // namespace plait::runtime::accumulators
