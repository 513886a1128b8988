#include "Families.h"
#include "GenericKernel.h"

#include <functional>
#include <unordered_set>

namespace plait::functions {
namespace {

/// Values, told apart as SQL does.
class ValueSet {
public:
  explicit ValueSet(LogicalType type) : type(type) {}
  /// The elements of a list that are not NULL.
  ValueSet(const Call &call, size_t argument)
      : type(call.types[argument].element()) {
    const Nested list = call.nested(argument);
    for (size_t index = 0; index < list.size(); ++index)
      insert(list[index]);
  }

  bool insert(const Item &item) {
    return item && keys.insert(sortKeyOf(type, item)).second;
  }
  bool erase(const Item &item) { return keys.erase(sortKeyOf(type, item)) > 0; }
  bool has(const Item &item) const {
    return keys.contains(sortKeyOf(type, item));
  }
  size_t size() const { return keys.size(); }

private:
  LogicalType type;
  std::unordered_set<std::string> keys;
};

/// The position of the first element of a list that passes `test`.
template <typename Test>
Item positionWhere(const Call &call, size_t argument, Test test) {
  const Nested list = call.nested(argument);
  for (size_t index = 0; index < list.size(); ++index)
    if (test(list[index]))
      return Datum::of(index + 1);
  return std::nullopt;
}

template <typename Test>
Datum elementsWhere(const Call &call, Test test) {
  const Nested list = call.nested(0);
  NestedWriter &out = call.start();
  for (size_t index = 0; index < list.size(); ++index)
    if (const Item item = list[index]; test(item))
      out.add(item);
  return call.finish();
}

auto equalsSecond(const Call &call) {
  return [&call](const Item &item) {
    return std::is_eq(compareItems(call.types[1], item, call[1]));
  };
}

Item position(const Call &call) {
  const Nested list = call.nested(0);
  const PhysicalType type = call.types[1].physical();
  if (!isInteger(type) || list.hasNulls() || !call[1])
    return positionWhere(call, 0, equalsSecond(call));
  const auto *elements = static_cast<const char *>(list.packed());
  const size_t found = visitPhysical(type, [&]<typename T>() {
    // A little-endian integer starts with each narrower one.
    size_t index = 0;
    while (index < list.size() && std::memcmp(elements + index * sizeof(T),
                                              &call.values[1], sizeof(T)) != 0)
      ++index;
    return index;
  });
  return found < list.size() ? Item(Datum::of(found + 1)) : std::nullopt;
}

Datum contains(const Call &call) {
  return Datum::of(position(call).has_value());
}

Item remove(const Call &call) {
  if (!call[0])
    return std::nullopt;
  return elementsWhere(call, std::not_fn(equalsSecond(call)));
}

Datum hasAny(const Call &call) {
  const ValueSet present(call, 0);
  return Datum::of(positionWhere(call, 1, [&](const Item &item) {
                     return present.has(item);
                   }).has_value());
}

template <size_t Whole, bool SkipsNulls>
Datum hasAll(const Call &call) {
  const ValueSet present(call, Whole);
  return Datum::of(!positionWhere(call, 1 - Whole, [&](const Item &item) {
    return item ? !present.has(item) : !SkipsNulls;
  }));
}

Datum distinct(const Call &call) {
  ValueSet seen(call.result.element());
  return elementsWhere(call,
                       [&](const Item &item) { return seen.insert(item); });
}

Datum countDistinct(const Call &call) {
  return Datum::of(ValueSet(call, 0).size());
}

Datum intersect(const Call &call) {
  ValueSet wanted(call, 1);
  return elementsWhere(call,
                       [&](const Item &item) { return wanted.erase(item); });
}

/// `value op ANY (list)`. The third argument has the signs among `<=>` that
/// `op` accepts.
Item compareWithAny(const Call &call) {
  const Nested list = call.nested(1);
  if (!call[1] || (!call[0] && list.size() > 0))
    return std::nullopt;
  const bool found = positionWhere(call, 1, [&](const Item &item) {
                       const std::weak_ordering order =
                           compareItems(call.types[0], call[0], item);
                       const char sign = std::is_lt(order)   ? '<'
                                         : std::is_gt(order) ? '>'
                                                             : '=';
                       return item && call.text(2).find(sign) != Text::npos;
                     }).has_value();
  return found || !list.hasNulls() ? Item(Datum::of(found)) : std::nullopt;
}

constexpr Text kTestOfTwo = "(T[], T[]) → BOOLEAN";

constexpr Entry kEntries[] = {
    {.name = "list_contains",
     .aliases = {"list_has", "array_contains", "contains"},
     .generic = generic<contains>("(T[], T) → BOOLEAN"),
     .doc = "Whether an element equals the value.",
     .example = {"list_contains([1, NULL], 2)", "false"}},
    {.name = "list_position",
     .aliases = {"list_indexof", "array_position"},
     .generic = generic<position>("(T[], T) → INTEGER", kAcceptsNulls),
     .doc = "The position of the first such element, or NULL. It finds a NULL "
            "too.",
     .example = {"list_position(['a', 'b'], 'b')", "2"}},
    {.name = "array_remove",
     .generic = generic<remove>("(T[], T) → T[]", kAcceptsNulls),
     .doc = "Drops the elements that equal the value, which may be NULL.",
     .example = {"array_remove([1, NULL, 2], NULL)", "[1, 2]"}},
    {.name = "list_has_any",
     .aliases = {"array_has_any", "&&"},
     .generic = generic<hasAny>(kTestOfTwo),
     .doc = "Whether two lists share an element that is not NULL.",
     .example = {"[1, 2] && [2, 3]", "true"}},
    {.name = "list_has_all",
     .aliases = {"array_has_all"},
     .generic = generic<hasAll<0, true>>(kTestOfTwo),
     .doc = "Whether the first list has all elements of the second, NULLs "
            "aside.",
     .example = {"list_has_all([1, 2], [2, NULL])", "true"}},
    {.name = "@>",
     .generic = generic<hasAll<0, false>>(kTestOfTwo),
     .doc = "The same, except that no list has a NULL.",
     .example = {"[1, 2] @> [2, NULL]", "false"}},
    {.name = "<@",
     .generic = generic<hasAll<1, false>>(kTestOfTwo),
     .doc = "`@>` the other way round.",
     .example = {"[2] <@ [1, 2]", "true"}},
    {.name = "list_distinct",
     .aliases = {"array_distinct"},
     .generic = generic<distinct>("(T[]) → T[]"),
     .doc = "The first of each value, without NULLs.",
     .example = {"list_distinct([2, NULL, 1, 2])", "[2, 1]"}},
    {.name = "list_unique",
     .aliases = {"array_unique"},
     .generic = generic<countDistinct>("(T[]) → BIGINT"),
     .doc = "How many those are.",
     .example = {"list_unique([2, NULL, 1, 2])", "2"}},
    {.name = "list_intersect",
     .aliases = {"array_intersect"},
     .generic = generic<intersect>("(T[], T[]) → T[]"),
     .doc = "The distinct elements of the first list that the second has too.",
     .example = {"list_intersect([3, 1, 3, 2], [2, 3])", "[3, 2]"}},
    {.name = "compare_any",
     .generic =
         generic<compareWithAny>("(T, T[], TEXT) → BOOLEAN", kAcceptsNulls)},
};

} // namespace

std::span<const Entry> listSearches() { return kEntries; }

} // namespace plait::functions
