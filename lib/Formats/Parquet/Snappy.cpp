#include "Snappy.h"

#include "SnappyElements.h"
#include "plait/Support/Error.h"

#include <algorithm>
#include <cstring>

namespace plait::formats::snappy {
namespace {

constexpr size_t kLongestCopy = 64;
static_assert(kSlack >= Elements::kCapacity * Elements::kMove + kLongestCopy);

[[noreturn]] void failDamaged() {
  throw Error("a page is damaged: it is not valid Snappy data");
}

/// Reads all before it writes, so the two may overlap.
template <size_t Size>
void move(uint8_t *to, const uint8_t *from) {
  std::memmove(to, from, Size);
}

/// Repeats the `back` bytes before `out`, for at least `length` bytes.
void repeat(uint8_t *out, size_t back, size_t length) {
  // Multiplying by one of these fills a word with a pattern of that many bytes.
  static constexpr auto kSpread = [] {
    std::array<uint64_t, 9> spread{};
    for (size_t size = 1; size < spread.size(); ++size)
      for (size_t byte = 0; byte < 8; byte += size)
        spread[size] |= uint64_t{1} << 8 * byte;
    return spread;
  }();
  static constexpr std::array<uint8_t, 9> kWholePatterns{0, 8, 8, 6, 8,
                                                         5, 6, 7, 8};
  const uint8_t *from = out - back;
  if (back >= length) {
    move<kLongestCopy>(out, from);
  } else if (back > 8) {
    for (size_t done = 0; done < length; done += 8)
      move<8>(out + done, from + done);
  } else {
    uint64_t word = 0;
    std::memcpy(&word, from, 8);
    word = (word & ~uint64_t{0} >> (64 - 8 * back)) * kSpread[back];
    const size_t stride = kWholePatterns[back];
    // A fixed count spares the commonest patterns a mispredicted branch.
    if (stride == 8)
      for (size_t done = 0; done < kLongestCopy; done += 8)
        std::memcpy(out + done, &word, 8);
    else
      for (size_t done = 0; done < length; done += stride)
        std::memcpy(out + done, &word, 8);
  }
}

class Decoder {
public:
  explicit Decoder(std::span<const uint8_t> compressed) : rest(compressed) {
    for (unsigned shift = 0, more = 1; more != 0; shift += 7) {
      const size_t byte = takeNumber(1);
      if (shift > 28)
        failDamaged();
      size |= (byte & 0x7f) << shift;
      more = byte & 0x80;
    }
    // The densest element takes three bytes.
    if (size > (rest.size() / 3 + 1) * kLongestCopy)
      failDamaged();
  }

  void decode(uint8_t *to) {
    start = to;
    end = to + size;
    Elements elements;
    while (!rest.empty()) {
      if (rest.size() > Elements::kOverread) {
        const size_t stretch =
            std::min(rest.size() - Elements::kOverread, Elements::kStretch);
        take(elements.find(rest.data(), rest.data() + stretch) - rest.data());
        to = write(elements, to);
      }
      to = decodeOne(to);
    }
    if (to != end)
      failDamaged();
  }

  size_t size = 0;

private:
  const uint8_t *take(size_t count) {
    if (count > rest.size())
      failDamaged();
    const uint8_t *bytes = rest.data();
    rest = rest.subspan(count);
    return bytes;
  }

  size_t takeNumber(size_t bytes) {
    size_t number = 0;
    const uint8_t *digits = take(bytes);
    while (bytes-- > 0)
      number = number << 8 | digits[bytes];
    return number;
  }

  void checkRoom(const uint8_t *out, size_t length) const {
    if (out > end || length > static_cast<size_t>(end - out))
      failDamaged();
  }

  void copy(uint8_t *out, size_t back, size_t length) const {
    checkRoom(out, length);
    if (back == 0 || back > static_cast<size_t>(out - start))
      failDamaged();
    repeat(out, back, length);
  }

  /// Plain moves are not checked for room: the slack holds them all.
  uint8_t *write(const Elements &elements, uint8_t *out) const {
    const uint8_t *const first = start;
    const uint8_t *const anchor = elements.anchor;
#pragma unroll 4
    for (size_t i = 0, count = elements.count; i < count; ++i) {
      const size_t length = elements.length[i];
      const size_t back = elements.back[i];
      const uint8_t flags = elements.flags[i];
      const bool fromInput = flags & Elements::kFromInput;
      if (!(flags & Elements::kIrregular) &&
          back <= static_cast<size_t>(out - first)) [[likely]] {
        move<Elements::kMove>(
            out, (__builtin_unpredictable(fromInput) ? anchor : out) - back);
      } else if (fromInput) {
        checkRoom(out, length);
        move<kLongestCopy>(out, anchor - back);
      } else {
        copy(out, back, length);
      }
      out += length;
    }
    return out;
  }

  uint8_t *decodeOne(uint8_t *out) {
    const size_t tag = takeNumber(1);
    const size_t upper = tag >> 2;
    size_t length = upper + 1;
    if (tag % 4 == kLiteral) {
      if (upper >= kLongLiteral)
        length = takeNumber(length - kLongLiteral) + 1;
      checkRoom(out, length);
      std::memcpy(out, take(length), length);
    } else if (tag % 4 == kCopy1) {
      length = upper % 8 + 4;
      copy(out, tag >> 5 << 8 | takeNumber(1), length);
    } else {
      copy(out, takeNumber(tag % 4 == kCopy2 ? 2 : 4), length);
    }
    return out + length;
  }

  std::span<const uint8_t> rest;
  const uint8_t *start = nullptr;
  const uint8_t *end = nullptr;
};

} // namespace

size_t decompressedSize(std::span<const uint8_t> compressed) {
  return Decoder(compressed).size;
}

void decompress(std::span<const uint8_t> compressed, uint8_t *out) {
  Decoder(compressed).decode(out);
}

} // namespace plait::formats::snappy
