#include "Parquet/SnappyElements.h"

#include "plait/Storage/SimdTargets.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "Parquet/SnappyElements.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace plait::formats::snappy::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// A lane for each byte of a window of the input.
constexpr hn::CappedTag<uint8_t, 64> kBytes;
constexpr uint8_t kWindow = hn::MaxLanes(kBytes);
using Bytes = hn::Vec<decltype(kBytes)>;

/// Added to the position of an element that is left to the caller.
constexpr uint8_t kLeft = 128;

HWY_INLINE Bytes all(uint8_t byte) { return hn::Set(kBytes, byte); }

HWY_INLINE Bytes pick(Bytes from, Bytes positions) {
  return hn::TableLookupLanes(
      from, hn::IndicesFromVec(kBytes, hn::And(positions, all(kWindow - 1))));
}

/// A position outside the window stays where it is.
HWY_INLINE Bytes follow(Bytes jumps, Bytes positions) {
  return hn::IfThenElse(hn::Lt(positions, all(kWindow)), pick(jumps, positions),
                        positions);
}

/// For each byte, where the next element would start if that byte were a tag.
HWY_INLINE Bytes jumpsOf(Bytes tags) {
  const Bytes kind = hn::And(tags, all(3));
  const Bytes upper = hn::ShiftRight<2>(tags);
  const auto isLiteral = hn::Eq(kind, all(kLiteral));
  // No jump may pass over a whole window.
  const Bytes tooLong = all(std::min<uint8_t>(kWindow - 2, kLongLiteral));
  const auto isLeft = hn::Or(hn::Eq(kind, all(kCopy4)),
                             hn::And(isLiteral, hn::Ge(upper, tooLong)));
  const Bytes size =
      hn::IfThenElse(isLiteral, hn::Add(upper, all(2)), hn::Add(kind, all(1)));
  return hn::Add(hn::Iota(kBytes, 0), hn::IfThenElse(isLeft, all(kLeft), size));
}

/// Appends the elements whose `starts` lie in the window.
HWY_INLINE void describe(const uint8_t *window, Bytes starts, Elements &out) {
  const Bytes tags = pick(hn::LoadU(kBytes, window), starts);
  const Bytes kind = hn::And(tags, all(3));
  const Bytes upper = hn::ShiftRight<2>(tags);
  const auto isLiteral = hn::Eq(kind, all(kLiteral));
  const auto isCopy1 = hn::Eq(kind, all(kCopy1));
  const Bytes length = hn::IfThenElse(
      isCopy1, hn::Add(hn::And(upper, all(7)), all(4)), hn::Add(upper, all(1)));
  const Bytes low = pick(hn::LoadU(kBytes, window + 1), starts);
  const Bytes high =
      hn::IfThenElse(isCopy1, hn::ShiftRight<5>(tags),
                     pick(hn::LoadU(kBytes, window + 2), starts));
  const auto overlaps =
      hn::AndNot(isLiteral, hn::And(hn::Eq(high, all(0)), hn::Lt(low, length)));
  const Bytes flags = hn::Or(
      hn::IfThenElseZero(isLiteral, all(Elements::kFromInput)),
      hn::IfThenElseZero(hn::Or(overlaps, hn::Gt(length, all(Elements::kMove))),
                         all(Elements::kIrregular)));

  const hn::Half<decltype(kBytes)> half;
  const hn::Rebind<uint16_t, decltype(half)> words;
  const auto widen = [&](Bytes bytes) HWY_ATTR {
    return hn::PromoteTo(words, hn::LowerHalf(bytes));
  };
  const auto toAnchor = static_cast<uint16_t>(out.anchor - (window + 1));
  const auto back =
      hn::IfThenElse(hn::Eq(widen(kind), hn::Set(words, kLiteral)),
                     hn::Sub(hn::Set(words, toAnchor), widen(starts)),
                     hn::Or(widen(low), hn::ShiftLeft<8>(widen(high))));
  const size_t count = out.count;
  hn::StoreU(back, words, &out.back[count]);
  hn::StoreU(hn::LowerHalf(length), half, &out.length[count]);
  hn::StoreU(hn::LowerHalf(flags), half, &out.flags[count]);
  out.count = count + hn::CountTrue(half, hn::Lt(hn::LowerHalf(starts),
                                                 hn::Set(half, kWindow)));
}

/// Lane `k` finds the window's `k`th element by the jumps over 1, 2, 4 and more
/// elements that add up to `k`. Only one lookup waits for the window before.
const uint8_t *findElements(const uint8_t *start, const uint8_t *stop,
                            Elements &out) {
  Bytes entry = all(0);
  const uint8_t *window = start;
  for (; window < stop; window += kWindow) {
    Bytes jumps = jumpsOf(hn::LoadU(kBytes, window));
    Bytes starts = entry;
    HWY_UNROLL(5)
    for (uint8_t step = 1; step < kWindow / 2; step *= 2) {
      starts = hn::IfThenElse(hn::TestBit(hn::Iota(kBytes, 0), all(step)),
                              follow(jumps, starts), starts);
      jumps = follow(jumps, jumps);
    }
    describe(window, starts, out);
    const Bytes exit = follow(jumps, entry);
    if (hn::GetLane(exit) >= kLeft) {
      --out.count;
      return window + (hn::GetLane(exit) - kLeft);
    }
    entry = hn::Sub(exit, all(kWindow));
  }
  return window + hn::GetLane(entry);
}

} // namespace
} // namespace plait::formats::snappy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plait::formats::snappy {

HWY_EXPORT(findElements);
const uint8_t *Elements::find(const uint8_t *start, const uint8_t *stop) {
  count = 0;
  anchor = stop + kOverread;
  return HWY_DYNAMIC_DISPATCH(findElements)(start, stop, *this);
}

} // namespace plait::formats::snappy
#endif
