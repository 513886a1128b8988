#pragma once

#include "plait/Catalog/Aggregate.h"

namespace plait::aggregates {

using Types = std::span<const LogicalType>;

/// The table entry of a state with these members:
///
///   static std::optional<LogicalType> resultType(Types);
///   bool update(AggregateContext &, const Datum *arguments, ArgumentInfo);
///   void merge(const State &later);
///   KernelStatus finish(KernelContext &, LogicalType, Datum &result) const;
///
/// One that points at the context's memory also has:
///
///   bool relocate(KernelContext &);
template <typename State>
Aggregate define(std::string_view name, size_t arity,
                 bool mergeConsumes = false) {
  static_assert(std::is_trivially_copyable_v<State> && alignof(State) <= 8 &&
                sizeof(State) <= Aggregate::kMostStateBytes);
  Aggregate::Relocate *relocate = nullptr;
  if constexpr (requires { &State::relocate; })
    relocate = [](KernelContext &context, void *state) noexcept {
      return static_cast<State *>(state)->relocate(context);
    };
  return {
      .name = name,
      .arity = arity,
      .resultType = &State::resultType,
      .stateSize = sizeof(State),
      .update = [](AggregateContext *context, void *state,
                   const Datum *arguments, uint32_t info) noexcept -> int32_t {
        return static_cast<State *>(state)->update(*context, arguments, {info});
      },
      .merge = [](void *into, const void *from) noexcept -> int32_t {
        static_cast<State *>(into)->merge(*static_cast<const State *>(from));
        return 0;
      },
      .finish =
          [](KernelContext *context, const LogicalType *type, const void *state,
             Datum *result) noexcept {
            return static_cast<const State *>(state)->finish(*context, *type,
                                                             *result);
          },
      .relocate = relocate,
      .mergeConsumes = mergeConsumes};
}

/// Copies a long string's bytes to where `allocate(size)` says. False if that
/// is null.
template <typename Allocate>
bool copyBytes(PhysicalType type, Datum &value, Allocate allocate) {
  if (type != PhysicalType::String || value.as<StringView>().isInline())
    return true;
  const std::string_view text = value.text();
  char *copy = allocate(text.size());
  if (copy)
    value = Datum::of(StringView({copy, text.copy(copy, text.size())}));
  return copy != nullptr;
}

/// Copies a string's bytes to the context's memory. False if memory ran out.
inline bool keepBytes(KernelContext &context, PhysicalType type, Datum &value) {
  return copyBytes(type, value,
                   [&](size_t size) { return context.allocate(size); });
}

/// `collect(x)`: a list of every value, NULLs too, in their source's order.
Aggregate defineCollect();
/// `collect_values(x)`: a list of those that are not NULL, in any order.
Aggregate defineCollectValues();
/// `joined_text(text, separator)`: `string_agg`, in the source's order.
Aggregate defineJoinedText();
/// Bars for equal parts of the range of some numbers or times.
Aggregate defineValueHistogram();
/// Bars for how often some values occur, the commonest first.
Aggregate defineFrequencyHistogram();

} // namespace plait::aggregates
