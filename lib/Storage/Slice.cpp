#include "plait/Storage/Slice.h"

#include "IntegerSet.h"
#include "Lanes.h"

namespace plait::storage {

uint64_t Dictionary::freshId() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

Slice Slice::allNull() {
  static constexpr std::array<uint64_t, kBatchSize / 8> kZeros{};
  static const Dictionary kEmpty;
  return {
      .values = kZeros.data(), .valid = kZeros.data(), .dictionary = &kEmpty};
}

bool liesWithin(const Slice &slice, size_t rows, const IntegerRange &range) {
  if (slice.type != PhysicalType::Int128 && slice.base == 0 &&
      range.contains(laneRange(slice.type)))
    return true;
  Selection outside(rows);
  if (slice.valid)
    outside.keep(slice.valid);
  keepRanges({&range, 1}, true, slice, outside);
  return outside.empty();
}

void lookUp(PhysicalType type, const void *entries, const uint32_t *codes,
            size_t count, void *out) {
  visitPhysical(type, [&]<typename T>() {
#pragma clang loop unroll_count(4)
    for (size_t i = 0; i < count; ++i)
      static_cast<T *>(out)[i] = static_cast<const T *>(entries)[codes[i]];
  });
}

} // namespace plait::storage
