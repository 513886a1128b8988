#include "plait/Storage/Simd.h"

#include "Lanes.h"
#include "plait/Catalog/Batch.h"
#include "plait/Storage/SimdTargets.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "Simd.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace plait::storage::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Loads a vector, and starts fetching the same rows of the next batch. A scan
/// takes a few kilobytes from each column in turn, which is too little for the
/// hardware's prefetcher to get going.
template <typename D>
HWY_INLINE hn::Vec<D> loadAhead(D d, const hn::TFromD<D> *values) {
  hwy::Prefetch(reinterpret_cast<const char *>(
      reinterpret_cast<uintptr_t>(values) + kBatchSize * sizeof *values));
  return hn::LoadU(d, values);
}

/// `test(row)` gives the mask of the vector that starts at `row`.
template <typename D, typename Test>
HWY_INLINE void mark(D d, size_t rows, uint64_t *mask, const Test &test) {
  for (size_t row = 0; row < rows; row += 64) {
    uint64_t word = 0;
    HWY_UNROLL(8)
    for (size_t lane = 0; lane < 64; lane += hn::MaxLanes(d))
      word |= hn::BitsFromMask(d, test(row + lane)) << lane;
    mask[row / 64] |= word;
  }
}

/// Stores, side by side, the lanes of `load(row)` whose rows are in `mask`.
template <typename D, typename Load>
HWY_INLINE void compress(D d, size_t rows, const uint64_t *mask,
                         hn::TFromD<D> *out, const Load &load) {
  constexpr size_t kLanes = hn::MaxLanes(D());
  for (size_t row = 0; row < rows; row += 64) {
    const uint64_t word = mask[row / 64];
    HWY_UNROLL(4)
    for (size_t lane = 0; lane < 64; lane += kLanes) {
      const uint64_t bits = (word >> lane) & (~uint64_t{0} >> (64 - kLanes));
      const auto kept =
          hn::LoadMaskBits(d, reinterpret_cast<const uint8_t *>(&bits));
      // Zen 4 runs the instruction that compresses into memory from microcode.
      hn::StoreU(hn::Compress(load(row + lane), kept), d, out);
      out += std::popcount(bits);
    }
  }
}

template <typename T>
void markIntegers(const T *values, size_t rows, T min, T width,
                  uint64_t *mask) {
  const hn::ScalableTag<T> d;
  mark(d, rows, mask, [&](size_t row) HWY_ATTR {
    return hn::Le(hn::Sub(loadAhead(d, values + row), hn::Set(d, min)),
                  hn::Set(d, width));
  });
}

void markRange(PhysicalType type, const void *values, size_t rows, int64_t min,
               int64_t max, uint64_t *mask) {
  visitLane(type, [&]<typename T>() HWY_ATTR {
    using U = std::make_unsigned_t<T>;
    markIntegers<U>(static_cast<const U *>(values), rows, min,
                    static_cast<U>(max) - static_cast<U>(min), mask);
  });
}

template <typename T>
void markFloats(const T *values, size_t rows, T min, T max, bool nan,
                uint64_t *mask) {
  const hn::ScalableTag<T> d;
  const auto wantsNan = hn::FirstN(d, nan ? hn::Lanes(d) : 0);
  mark(d, rows, mask, [&](size_t row) HWY_ATTR {
    const auto v = loadAhead(d, values + row);
    return hn::Or(
        hn::And(hn::Ge(v, hn::Set(d, min)), hn::Le(v, hn::Set(d, max))),
        hn::And(hn::IsNaN(v), wantsNan));
  });
}

void markFloatRange(PhysicalType type, const void *values, size_t rows,
                    double min, double max, bool nan, uint64_t *mask) {
  if (type == PhysicalType::Float64)
    markFloats(static_cast<const double *>(values), rows, min, max, nan, mask);
  else
    markFloats(static_cast<const float *>(values), rows,
               static_cast<float>(min), static_cast<float>(max), nan, mask);
}

void markMembers(const uint32_t *offsets, size_t rows, const uint32_t *bitmap,
                 uint32_t last, uint64_t *mask) {
  const hn::ScalableTag<uint32_t> d;
  const hn::RebindToSigned<decltype(d)> indices;
  mark(d, rows, mask, [&](size_t row) HWY_ATTR {
    const auto offset = hn::Min(hn::LoadU(d, offsets + row), hn::Set(d, last));
    const auto word = hn::GatherIndex(
        d, bitmap, hn::BitCast(indices, hn::ShiftRight<5>(offset)));
    return hn::TestBit(hn::Shr(word, hn::And(offset, hn::Set(d, 31))),
                       hn::Set(d, 1));
  });
}

size_t intersect(uint64_t *mask, const uint64_t *other, uint64_t flip,
                 size_t rows) {
  size_t count = 0;
  for (size_t word = 0; word < (rows + 63) / 64; ++word) {
    mask[word] &= other[word] ^ flip;
    count += std::popcount(mask[word]);
  }
  return count;
}

void listRows(const uint64_t *mask, size_t rows, uint16_t *out) {
#if HWY_TARGET <= HWY_AVX3_DL
  const hn::ScalableTag<uint16_t> d;
  compress(d, rows, mask, out, [&](size_t row) HWY_ATTR {
    return hn::Iota(d, static_cast<uint16_t>(row));
  });
#else
  for (size_t row = 0; row < rows; row += 64)
    for (uint64_t word = mask[row / 64]; word != 0; word &= word - 1)
      *out++ = static_cast<uint16_t>(row + std::countr_zero(word));
#endif
}

void expandClearBits(const uint64_t *mask, size_t rows, uint8_t *out) {
  const hn::ScalableTag<uint8_t> d;
  for (size_t row = 0; row < rows; row += hn::Lanes(d)) {
    const uint64_t bits = mask[row / 64] >> (row % 64);
    const auto set =
        hn::LoadMaskBits(d, reinterpret_cast<const uint8_t *>(&bits));
    hn::StoreU(hn::IfThenZeroElse(set, hn::Set(d, 1)), d, out + row);
  }
}

/// Loads a vector of `d`, extending the values' sign or cutting them short.
template <typename D, typename From>
HWY_INLINE hn::Vec<D> loadAs(D d, const From *values) {
  const hn::Rebind<From, D> from;
  const auto v = loadAhead(from, values);
  if constexpr (sizeof(From) == sizeof(hn::TFromD<D>))
    return v;
  else if constexpr (sizeof(From) < sizeof(hn::TFromD<D>))
    return hn::PromoteTo(d, v);
  else
    return hn::BitCast(
        d,
        hn::TruncateTo(hn::RebindToUnsigned<D>(),
                       hn::BitCast(hn::RebindToUnsigned<decltype(from)>(), v)));
}

template <typename From, typename To>
void convertLanes(const From *values, size_t rows, const uint64_t *mask,
                  To base, To *out) {
  using Wider = std::conditional_t<(sizeof(From) > sizeof(To)), From, To>;
  const hn::Rebind<To, hn::ScalableTag<Wider>> d;
  const auto load = [&](size_t row) HWY_ATTR {
    return hn::Add(loadAs(d, values + row), hn::Set(d, base));
  };
  if (mask) {
    compress(d, rows, mask, out, load);
    return;
  }
  for (size_t row = 0; row < rows; row += hn::Lanes(d))
    hn::StoreU(load(row), d, out + row);
}

void convert(PhysicalType from, const void *values, size_t rows,
             const uint64_t *mask, int64_t base, PhysicalType to, void *out) {
  visitLane(from, [&]<typename From>() HWY_ATTR {
    visitLane(to, [&]<typename To>() HWY_ATTR {
      convertLanes(static_cast<const From *>(values), rows, mask,
                   static_cast<To>(base), static_cast<To *>(out));
    });
  });
}

IntegerRange findRange(PhysicalType type, const void *values, size_t rows) {
  return visitLane(type, [&]<typename T>() HWY_ATTR {
    const T *lanes = static_cast<const T *>(values);
    T min = lanes[0];
    T max = lanes[0];
    for (size_t row = 0; row < rows; ++row) {
      min = std::min(min, lanes[row]);
      max = std::max(max, lanes[row]);
    }
    return IntegerRange{min, max};
  });
}

uint32_t unpackOne(std::span<const uint8_t> packed, unsigned width,
                   size_t index) {
  const size_t byte = index * width / 8;
  uint64_t window = 0;
  if (byte + 8 <= packed.size())
    std::memcpy(&window, &packed[byte], 8);
  else if (byte < packed.size())
    std::memcpy(&window, &packed[byte], packed.size() - byte);
  return (window >> (index * width % 8)) & ((uint64_t{1} << width) - 1);
}

/// Unpacks whole vectors from `index`, a multiple of 8, towards `end`, and
/// gives the index that it reached.
size_t unpackVectors(std::span<const uint8_t> packed, unsigned width,
                     size_t index, size_t end, uint32_t *out) {
  // Only a multiple of 8 numbers ends on a byte, whatever their width.
#if HWY_MAX_BYTES >= 32
  constexpr unsigned kWidestInFourBytes = 25;
  if (width > kWidestInFourBytes)
    return index;
  const hn::ScalableTag<uint32_t> d;
  const hn::Repartition<uint8_t, decltype(d)> bytes;
  const auto firstBit = hn::Mul(hn::Iota(d, 0), hn::Set(d, width));
  const auto windows = hn::IndicesFromVec(
      bytes, hn::BitCast(bytes, hn::MulAdd(hn::ShiftRight<3>(firstBit),
                                           hn::Set(d, 0x01010101),
                                           hn::Set(d, 0x03020100))));
  const auto shifts = hn::And(firstBit, hn::Set(d, 7));
  const auto keep = hn::Set(d, (1U << width) - 1);
  for (; index < end && index / 8 * width + hn::Lanes(bytes) <= packed.size();
       index += hn::Lanes(d), out += hn::Lanes(d)) {
    const auto v = hn::TableLookupLanes(
        hn::LoadU(bytes, &packed[index / 8 * width]), windows);
    hn::StoreU(hn::And(hn::Shr(hn::BitCast(d, v), shifts), keep), d, out);
  }
#endif
  return index;
}

void unpackBits(std::span<const uint8_t> packed, unsigned width, size_t first,
                size_t count, uint32_t *out) {
  const size_t end = first + count;
  size_t index = first;
  for (; index < end && index % 8 != 0; ++index)
    out[index - first] = unpackOne(packed, width, index);
  index = unpackVectors(packed, width, index, end, out + (index - first));
  for (; index < end; ++index)
    out[index - first] = unpackOne(packed, width, index);
}

} // namespace
} // namespace plait::storage::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plait::storage::simd {

HWY_EXPORT(markRange);
void markRange(PhysicalType type, const void *values, size_t rows, int64_t min,
               int64_t max, uint64_t *mask) {
  HWY_DYNAMIC_DISPATCH(markRange)(type, values, rows, min, max, mask);
}

HWY_EXPORT(markFloatRange);
void markFloatRange(PhysicalType type, const void *values, size_t rows,
                    double min, double max, bool nan, uint64_t *mask) {
  HWY_DYNAMIC_DISPATCH(markFloatRange)(type, values, rows, min, max, nan, mask);
}

HWY_EXPORT(markMembers);
void markMembers(const uint32_t *offsets, size_t rows, const uint32_t *bitmap,
                 uint32_t last, uint64_t *mask) {
  HWY_DYNAMIC_DISPATCH(markMembers)(offsets, rows, bitmap, last, mask);
}

HWY_EXPORT(intersect);
size_t intersect(uint64_t *mask, const uint64_t *other, uint64_t flip,
                 size_t rows) {
  return HWY_DYNAMIC_DISPATCH(intersect)(mask, other, flip, rows);
}

HWY_EXPORT(listRows);
void listRows(const uint64_t *mask, size_t rows, uint16_t *out) {
  HWY_DYNAMIC_DISPATCH(listRows)(mask, rows, out);
}

HWY_EXPORT(expandClearBits);
void expandClearBits(const uint64_t *mask, size_t rows, uint8_t *out) {
  HWY_DYNAMIC_DISPATCH(expandClearBits)(mask, rows, out);
}

HWY_EXPORT(convert);
void convert(PhysicalType from, const void *values, size_t rows,
             const uint64_t *mask, int64_t base, PhysicalType to, void *out) {
  HWY_DYNAMIC_DISPATCH(convert)(from, values, rows, mask, base, to, out);
}

HWY_EXPORT(findRange);
IntegerRange findRange(PhysicalType type, const void *values, size_t rows) {
  return HWY_DYNAMIC_DISPATCH(findRange)(type, values, rows);
}

HWY_EXPORT(unpackBits);
void unpackBits(std::span<const uint8_t> packed, unsigned width, size_t first,
                size_t count, uint32_t *out) {
  HWY_DYNAMIC_DISPATCH(unpackBits)(packed, width, first, count, out);
}

} // namespace plait::storage::simd
#endif
