#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace plait::formats {

/// Reads Parquet's mix of repeated and bit-packed runs. Every method throws
/// `Error` where the bytes are damaged or end too soon.
class HybridDecoder {
public:
  HybridDecoder() = default;
  HybridDecoder(std::span<const uint8_t> bytes, unsigned width);

  /// Writes up to 64 bytes past the last number. Without `out`, only skips.
  void read(size_t count, uint32_t *out);

  /// Whether the next `count` numbers are one run of `number`.
  bool repeats(uint32_t number, size_t count);

private:
  void startRun();
  size_t readShortRuns(size_t count, uint32_t *out);

  /// What follows the current run.
  std::span<const uint8_t> rest;
  unsigned width = 0;
  size_t left = 0;
  /// From the current run on, if it is bit-packed; else empty.
  std::span<const uint8_t> packed;
  size_t position = 0;
  uint32_t repeated = 0;
};

} // namespace plait::formats
