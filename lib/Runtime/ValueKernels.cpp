#include "plait/Catalog/Abi.h"
#include "plait/Catalog/Cast.h"
#include "plait/Support/Hash.h"

#include <array>
#include <bit>

// The work on single values that is too long to generate.

namespace plait::abi {

static StringView joinHalves(uint64_t low, uint64_t high) {
  return std::bit_cast<StringView>(std::array{low, high});
}

uint64_t plaitHashString(uint64_t low, uint64_t high) noexcept {
  const StringView text = joinHalves(low, high);
  if (!text.isInline())
    return hashBytes(text.view());
  return std::rotl(low * kHashMultiplier, 32) ^ high;
}

int32_t plaitCompareStrings(uint64_t lowA, uint64_t highA, uint64_t lowB,
                            uint64_t highB) noexcept {
  // The first four bytes settle most comparisons without a memory access.
  const uint32_t prefixA = __builtin_bswap32(lowA >> 32);
  const uint32_t prefixB = __builtin_bswap32(lowB >> 32);
  if (prefixA != prefixB)
    return prefixA < prefixB ? -1 : 1;
  return joinHalves(lowA, highA).view().compare(joinHalves(lowB, highB).view());
}

int32_t plaitContains(int32_t type, const Datum *sorted, int64_t count,
                      const Datum *value) noexcept {
  return std::binary_search(
      sorted, sorted + count, *value, [&](const Datum &a, const Datum &b) {
        return std::is_lt(compare(static_cast<PhysicalType>(type), a, b));
      });
}

KernelStatus plaitCast(KernelContext *context, const LogicalType *types,
                       const Datum *value, Datum *result) noexcept {
  return castDatum(*context, types[1], types[0], *value, *result);
}

} // namespace plait::abi
