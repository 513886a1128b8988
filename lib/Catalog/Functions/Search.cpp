#include "Search.h"

#include <bit>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "Functions/Search.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace plait::functions::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Text = std::string_view;

/// Checking each candidate of a longer needle could take quadratic time.
constexpr size_t kLongestShortNeedle = 64;

/// Finds the candidates whose first and last bytes fit, a vector at a time.
HWY_INLINE size_t findShort(Text text, Text needle) {
  const hn::CappedTag<uint8_t, 64> tag;
  const size_t lanes = hn::Lanes(tag);
  const auto *heads = reinterpret_cast<const uint8_t *>(text.data());
  const uint8_t *tails = heads + needle.size() - 1;
  const auto head = hn::Set(tag, static_cast<uint8_t>(needle.front()));
  const auto tail = hn::Set(tag, static_cast<uint8_t>(needle.back()));
  const size_t starts = text.size() - needle.size() + 1;

  for (size_t at = 0; at < starts; at += lanes) {
    // The last vector overlaps the one before, so that it too is whole.
    if (starts >= lanes)
      at = std::min(at, starts - lanes);
    const auto fit =
        starts >= lanes
            ? hn::And(hn::Eq(hn::LoadU(tag, heads + at), head),
                      hn::Eq(hn::LoadU(tag, tails + at), tail))
            : hn::And(hn::FirstN(tag, starts),
                      hn::And(hn::Eq(hn::LoadN(tag, heads, starts), head),
                              hn::Eq(hn::LoadN(tag, tails, starts), tail)));
    uint64_t candidates = 0;
    hn::StoreMaskBits(tag, fit, reinterpret_cast<uint8_t *>(&candidates));
    for (; candidates != 0; candidates &= candidates - 1) {
      const size_t start = at + std::countr_zero(candidates);
      if (needle.size() <= 2 ||
          std::memcmp(heads + start, needle.data(), needle.size()) == 0)
        return start;
    }
  }
  return Text::npos;
}

HWY_INLINE size_t find(Text text, Text needle) {
  if (needle.size() > text.size())
    return Text::npos;
  if (needle.empty())
    return 0;
  if (needle.size() <= kLongestShortNeedle)
    return findShort(text, needle);
  const void *found =
      memmem(text.data(), text.size(), needle.data(), needle.size());
  return found ? static_cast<const char *>(found) - text.data() : Text::npos;
}

size_t findOnTarget(Text text, Text needle) { return find(text, needle); }

/// Taking each inner segment as early as possible never spoils a match.
bool matchOnTarget(Text text, Text pattern) {
  size_t size = pattern.starts_with('%') ? 0 : pattern.find('%');
  if (size == Text::npos)
    return text == pattern;
  if (!text.starts_with(pattern.substr(0, size)))
    return false;
  text.remove_prefix(size);
  pattern.remove_prefix(size + 1);
  while ((size = find(pattern, "%")) != Text::npos) {
    const size_t start = find(text, pattern.substr(0, size));
    if (start == Text::npos)
      return false;
    text.remove_prefix(start + size);
    pattern.remove_prefix(size + 1);
  }
  return text.ends_with(pattern);
}

} // namespace
} // namespace plait::functions::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plait::functions {

HWY_EXPORT(findOnTarget);
HWY_EXPORT(matchOnTarget);

size_t findBytes(std::string_view text, std::string_view needle) {
  return HWY_DYNAMIC_DISPATCH(findOnTarget)(text, needle);
}

bool matchSegments(std::string_view text, std::string_view pattern) {
  return HWY_DYNAMIC_DISPATCH(matchOnTarget)(text, pattern);
}

} // namespace plait::functions
#endif
