// Highway includes this once for each instruction set.
#if defined(PLAIT_BYTE_MASKS) == defined(HWY_TARGET_TOGGLE)
#ifdef PLAIT_BYTE_MASKS
#undef PLAIT_BYTE_MASKS
#else
#define PLAIT_BYTE_MASKS
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace plait::formats::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// A bit for each of 64 bytes that passes `test(tag, vector)`.
template <typename Test>
HWY_INLINE uint64_t matchBytes(const char *text, const Test &test) {
  const hn::CappedTag<int8_t, 64> d;
  const auto *bytes = reinterpret_cast<const int8_t *>(text);
  uint64_t bits = 0;
  for (size_t lane = 0; lane < 64; lane += hn::MaxLanes(d))
    bits |= hn::BitsFromMask(d, test(d, hn::LoadU(d, bytes + lane))) << lane;
  return bits;
}

/// A bit for each of the first 64 bytes of `text` that is `byte`. It reads 64
/// bytes even where there are fewer.
HWY_INLINE uint64_t findByte(const char *text, size_t size, char byte) {
  const uint64_t bits = matchBytes(text, [&](auto d, auto bytes) HWY_ATTR {
    return hn::Eq(bytes, hn::Set(d, byte));
  });
  return size < 64 ? bits & ((uint64_t{1} << size) - 1) : bits;
}

/// Each bit becomes the parity of those up to it.
HWY_INLINE uint64_t prefixParity(uint64_t bits) {
  for (int shift = 1; shift < 64; shift *= 2)
    bits ^= bits << shift;
  return bits;
}

/// Drops the quotes at `offset` that follow an odd number of `escape`s.
HWY_INLINE uint64_t dropEscaped(std::string_view text, size_t offset,
                                uint64_t quotes, char escape) {
  for (uint64_t rest = quotes; rest != 0; rest &= rest - 1) {
    const std::string_view before =
        text.substr(0, offset + std::countr_zero(rest));
    if ((before.size() - 1 - before.find_last_not_of(escape)) % 2 != 0)
      quotes ^= rest & -rest;
  }
  return quotes;
}

} // namespace plait::formats::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
