#include "Predicate.h"

#include "IntegerSet.h"
#include "plait/Catalog/Function.h"
#include "plait/Storage/Simd.h"
#include "plait/Support/Error.h"

#include <cmath>
#include <forward_list>
#include <limits>

namespace plait::storage {
namespace {

/// A range of any type, tested row by row with `compare`.
class Range : public Predicate {
public:
  Range(const RangeFilter &filter, PhysicalType type)
      : filter(filter), type(type) {}

  void refine(const Slice &slice, Selection &selection) const override {
    if (filter.lower)
      keepInside(*filter.lower, kAbove, slice, selection);
    if (filter.upper)
      keepInside(*filter.upper, kBelow, slice, selection);
  }

  Verdict judge(const Datum &min, const Datum &max) const override {
    if (!admits(filter.lower, kAbove, max) ||
        !admits(filter.upper, kBelow, min))
      return Verdict::None;
    return contains(min) && contains(max) ? Verdict::All : Verdict::Some;
  }

  double cost() const override { return filter.lower || filter.upper ? 80 : 1; }

protected:
  bool contains(const Datum &value) const {
    return admits(filter.lower, kAbove, value) &&
           admits(filter.upper, kBelow, value);
  }

private:
  static constexpr auto kAbove = std::weak_ordering::greater;
  static constexpr auto kBelow = std::weak_ordering::less;

  static bool isInside(const RangeFilter::Bound &bound, std::weak_ordering side,
                       std::weak_ordering found) {
    return found == side || (bound.inclusive && std::is_eq(found));
  }

  bool admits(const std::optional<RangeFilter::Bound> &bound,
              std::weak_ordering side, const Datum &value) const {
    return !bound ||
           isInside(*bound, side, compare(type, value, bound->value.datum()));
  }

  void keepInside(const RangeFilter::Bound &bound, std::weak_ordering side,
                  const Slice &slice, Selection &selection) const {
    const Datum limit = bound.value.datum();
    selection.keepIf([&](size_t row) {
      const Datum value = Datum::load(type, slice.values, row);
      return isInside(bound, side, compare(type, value, limit));
    });
  }

  const RangeFilter &filter;
  PhysicalType type;
};

/// A range of floats, as two inclusive bounds and a verdict on NaN.
template <typename T>
class FloatRange final : public Range {
public:
  FloatRange(const RangeFilter &filter, PhysicalType type)
      : Range(filter, type),
        keepsNan(contains(Datum::of(std::numeric_limits<T>::quiet_NaN()))) {
    if (filter.lower)
      min = tighten(*filter.lower, kInfinity);
    if (filter.upper && !std::isnan(filter.upper->value.as<double>()))
      max = tighten(*filter.upper, -kInfinity);
  }

  void refine(const Slice &slice, Selection &selection) const override {
    RowMask inside{};
    simd::markFloatRange(slice.type, slice.values, selection.rows(), min, max,
                         keepsNan, inside.data());
    selection.keep(inside.data());
  }

  double cost() const override { return sizeof(T) / 2.0; }

private:
  static constexpr T kInfinity = std::numeric_limits<T>::infinity();

  /// The first number that passes `bound`; if none does, NaN, which no
  /// comparison passes.
  static T tighten(const RangeFilter::Bound &bound, T inward) {
    const T value = bound.value.as<T>();
    if (bound.inclusive)
      return value;
    return value == inward ? std::numeric_limits<T>::quiet_NaN()
                           : std::nextafter(value, inward);
  }

  T min = -kInfinity;
  T max = kInfinity;
  bool keepsNan;
};

/// A set of any type, searched row by row.
class Set final : public Predicate {
public:
  Set(const SetFilter &filter, PhysicalType type)
      : less{type}, negated(filter.negated) {
    for (const Value &value : filter.values)
      members.push_back(value.datum());
    std::ranges::sort(members, less);
  }

  void refine(const Slice &slice, Selection &selection) const override {
    if (hasFewStrings()) {
      // Equality mostly needs only the length and the prefix; order does not.
      const auto *texts = static_cast<const StringView *>(slice.values);
      selection.keepIf([&](size_t row) {
        return negated != std::ranges::any_of(members, [&](const Datum &text) {
                 return text.as<StringView>() == texts[row];
               });
      });
      return;
    }
    selection.keepIf([&](size_t row) {
      return negated !=
             std::ranges::binary_search(
                 members, Datum::load(less.type, slice.values, row), less);
    });
  }

  Verdict judge(const Datum &min, const Datum &max) const override {
    const auto first = std::ranges::lower_bound(members, min, less);
    if (first == members.end() || less(max, *first))
      return invertIf(negated, Verdict::None);
    return less(min, max) ? Verdict::Some : invertIf(negated, Verdict::All);
  }

  double cost() const override { return hasFewStrings() ? 40 : 300; }

private:
  struct Less {
    PhysicalType type;
    bool operator()(const Datum &a, const Datum &b) const {
      return std::is_lt(compare(type, a, b));
    }
  };

  bool hasFewStrings() const {
    return less.type == PhysicalType::String && members.size() <= 32;
  }

  Less less;
  std::vector<Datum> members;
  bool negated;
};

/// Serves a kernel whose result is a truth value, so that nothing it allocates
/// outlasts the call.
struct TestContext final : KernelContext {
  char *allocate(size_t size) noexcept override {
    try {
      return room.emplace_front(size, '\0').data();
    } catch (const std::exception &) {
      fail("out of memory");
      return nullptr;
    }
  }
  void fail(std::string message) noexcept override {
    failure = std::move(message);
  }

  std::forward_list<std::string> room;
  std::string failure;
};

class KernelTest final : public Predicate {
public:
  explicit KernelTest(const KernelFilter &filter) : filter(filter) {}

  void refine(const Slice &slice, Selection &selection) const override {
    std::vector<Datum> arguments(1);
    for (const Value &argument : filter.arguments)
      arguments.push_back(argument.datum());
    const auto *texts = static_cast<const StringView *>(slice.values);
    TestContext context;
    selection.keepIf([&](size_t row) {
      arguments.front() = Datum::of(texts[row]);
      Datum result;
      if (filter.function->kernel(context, arguments.data(), result) ==
          KernelStatus::Failed)
        throw Error(context.failure);
      context.room.clear();
      return result.as<bool>() != filter.negated;
    });
  }

  Verdict judge(const Datum &, const Datum &) const override {
    return Verdict::Some;
  }
  double cost() const override { return 400; }

private:
  const KernelFilter &filter;
};

std::unique_ptr<const Predicate> compileRange(const RangeFilter &range,
                                              PhysicalType type) {
  if (!range.lower && !range.upper)
    return std::make_unique<Range>(range, type);
  if (isInteger(type))
    return std::make_unique<IntegerSet>(range);
  if (type == PhysicalType::Float32)
    return std::make_unique<FloatRange<float>>(range, type);
  if (type == PhysicalType::Float64)
    return std::make_unique<FloatRange<double>>(range, type);
  return std::make_unique<Range>(range, type);
}

} // namespace

std::unique_ptr<const Predicate> compilePredicate(const ScanFilter &filter,
                                                  PhysicalType type) {
  if (const auto *range = std::get_if<RangeFilter>(&filter.test))
    return compileRange(*range, type);
  if (const auto *set = std::get_if<SetFilter>(&filter.test)) {
    if (isInteger(type))
      return std::make_unique<IntegerSet>(*set);
    return std::make_unique<Set>(*set, type);
  }
  if (const auto *keys = std::get_if<KeyFilter>(&filter.test))
    return std::make_unique<IntegerSet>(*keys);
  if (const auto *kernel = std::get_if<KernelFilter>(&filter.test))
    return std::make_unique<KernelTest>(*kernel);
  return nullptr;
}

} // namespace plait::storage
