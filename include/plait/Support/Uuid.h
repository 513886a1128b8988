#pragma once

#include "plait/Support/LogicalType.h"

#include <array>

/// A UUID is stored as its bytes read big-endian, with the highest bit flipped
/// so that the signed integer sorts as the bytes do.
namespace plait {

using UuidBytes = std::array<uint8_t, 16>;

constexpr Int128 uuidFromBytes(const UuidBytes &bytes) {
  UInt128 bits = 0;
  for (const uint8_t byte : bytes)
    bits = bits << 8 | byte;
  return static_cast<Int128>(bits ^ UInt128{1} << 127);
}

constexpr UuidBytes bytesOfUuid(Int128 uuid) {
  const UInt128 bits = static_cast<UInt128>(uuid) ^ UInt128 { 1 } << 127;
  UuidBytes bytes{};
  for (size_t i = 0; i < bytes.size(); ++i)
    bytes[i] = static_cast<uint8_t>(bits >> 8 * (bytes.size() - 1 - i));
  return bytes;
}

} // namespace plait
