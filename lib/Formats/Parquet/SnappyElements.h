#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace plait::formats::snappy {

/// The low two bits of an element's first byte, its tag. A copy repeats earlier
/// output, and is named for the bytes that say how far back.
enum Kind : uint8_t { kLiteral, kCopy1, kCopy2, kCopy4 };

/// A literal's tag holds its length less one if that is below this, and
/// otherwise how many further bytes do.
constexpr uint8_t kLongLiteral = 60;

/// Some elements, each as a move of at most 64 bytes to the end of the output.
struct Elements {
  /// The most bytes of input in which they start.
  static constexpr size_t kStretch = 1024;
  /// How far past those the search reads, and a literal may be read.
  static constexpr size_t kOverread = 130;
  /// No element is shorter than two bytes, and vectors are stored whole.
  static constexpr size_t kCapacity = kStretch / 2 + 64;
  /// The bytes that one plain move takes.
  static constexpr size_t kMove = 16;

  enum Flag : uint8_t {
    /// `back` counts from `anchor`, and not from the end of the output.
    kFromInput = 1,
    /// It is longer than `kMove`, or overlaps what it writes.
    kIrregular = 2,
  };

  /// Takes the elements that start before `stop`, up to the first that is a
  /// long literal or a `kCopy4`. Gives the start of the next.
  const uint8_t *find(const uint8_t *start, const uint8_t *stop);

  size_t count = 0;
  const uint8_t *anchor = nullptr;
  std::array<uint8_t, kCapacity> flags;
  std::array<uint8_t, kCapacity> length;
  std::array<uint16_t, kCapacity> back;
};

} // namespace plait::formats::snappy
