#include "Chain.h"

#include <algorithm>
#include <memory>

namespace plait::aggregates {

using Segment = Chain::Segment;

/// Null if memory ran out.
static Segment *create(KernelContext &context, const Segment &header) {
  const size_t size = sizeof(Segment) + header.capacity;
  size_t padded = size + alignof(Segment) - 1;
  void *bytes = context.allocate(padded);
  return bytes ? new (std::align(alignof(Segment), size, bytes, padded))
                     Segment(header)
               : nullptr;
}

bool Chain::grow(KernelContext &context, uint64_t morsel, size_t size) {
  constexpr size_t kMostSpare = size_t{32} << 10;
  // A group that has taken much is likely to have more to come.
  const size_t likely = latest ? 2 * size_t{latest->size} : 0;
  const auto capacity =
      static_cast<uint32_t>(std::max(size, std::min(likely, kMostSpare)));
  Segment *added = create(context, {latest, morsel, 0, capacity});
  if (!added)
    return false;
  latest = added;
  earliest = earliest ? earliest : added;
  return true;
}

void Chain::merge(const Chain &later) {
  if (later.empty())
    return;
  later.earliest->earlier = latest;
  latest = later.latest;
  earliest = earliest ? earliest : later.earliest;
}

bool Chain::relocate(KernelContext &context) {
  for (Segment **link = &latest; *link; link = &earliest->earlier) {
    Segment &old = **link;
    old.capacity = old.size;
    Segment *copy = create(context, old);
    if (!copy)
      return false;
    std::memcpy(copy->bytes(), old.bytes(), old.size);
    earliest = *link = copy;
  }
  return true;
}

std::span<const std::string_view> Chain::pieces() const {
  using Placed = std::pair<uint64_t, std::string_view>;
  thread_local std::vector<Placed> placed;
  thread_local std::vector<std::string_view> ordered;
  placed.clear();
  for (Segment *segment = latest; segment; segment = segment->earlier)
    placed.push_back({segment->morsel, {segment->bytes(), segment->size}});
  std::ranges::reverse(placed);
  if (!std::ranges::is_sorted(placed, {}, &Placed::first))
    std::ranges::stable_sort(placed, {}, &Placed::first);
  ordered.resize(placed.size());
  std::ranges::transform(placed, ordered.begin(), &Placed::second);
  return ordered;
}

} // namespace plait::aggregates
