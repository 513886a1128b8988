#include "HybridDecoder.h"

#include "plait/Storage/Simd.h"
#include "plait/Support/Error.h"

#include <algorithm>
#include <cstring>

namespace plait::formats {
namespace {

[[noreturn]] void failDamaged() {
  throw Error("a page is damaged: its runs of numbers do not add up");
}

} // namespace

HybridDecoder::HybridDecoder(std::span<const uint8_t> bytes, unsigned width)
    : rest(bytes), width(width) {
  if (width > 32)
    failDamaged();
}

void HybridDecoder::startRun() {
  uint64_t header = 0;
  for (int shift = 0, more = 1; more != 0; shift += 7) {
    if (rest.empty() || shift > 28)
      failDamaged();
    header |= uint64_t{rest.front() & 0x7fU} << shift;
    more = rest.front() & 0x80;
    rest = rest.subspan(1);
  }
  packed = {};
  position = repeated = 0;
  left = header / 2;
  if (header % 2 == 0) {
    const size_t size = (width + 7) / 8;
    if (size > rest.size())
      failDamaged();
    std::memcpy(&repeated, rest.data(), size);
    rest = rest.subspan(size);
  } else if (width == 0) {
    left *= 8;
  } else {
    // Some writers leave out the padding of the last run.
    const size_t size = std::min(left * width, rest.size());
    left = size * 8 / width;
    packed = rest;
    rest = rest.subspan(size);
  }
}

/// Some writers never pack bits, and so make a run of nearly every number.
/// Reads those without a branch on their length, and counts the numbers.
size_t HybridDecoder::readShortRuns(size_t count, uint32_t *out) {
  constexpr size_t kLongest = 15;
  const size_t stride = 1 + (width + 7) / 8;
  const auto valueMask = static_cast<uint32_t>((1ULL << 8 * (stride - 1)) - 1);
  std::span<const uint8_t> bytes = rest;
  size_t done = 0;
  while (done + kLongest < count && bytes.size() > sizeof(uint32_t) &&
         (bytes.front() & ~(2 * kLongest)) == 0) {
    uint32_t number = 0;
    std::memcpy(&number, &bytes[1], sizeof number);
    std::fill_n(out + done, kLongest + 1, number & valueMask);
    done += bytes.front() / 2;
    bytes = bytes.subspan(stride);
  }
  rest = bytes;
  return done;
}

void HybridDecoder::read(size_t count, uint32_t *out) {
  for (size_t done = 0; done < count;) {
    if (left == 0 && out)
      done += readShortRuns(count - done, out + done);
    if (left == 0)
      startRun();
    const size_t size = std::min(left, count - done);
    if (out && packed.empty())
      std::fill_n(out + done, size, repeated);
    else if (out)
      storage::simd::unpackBits(packed, width, position, size, out + done);
    position += size;
    left -= size;
    done += size;
  }
}

bool HybridDecoder::repeats(uint32_t number, size_t count) {
  if (left == 0)
    startRun();
  return packed.empty() && repeated == number && left >= count;
}

} // namespace plait::formats
