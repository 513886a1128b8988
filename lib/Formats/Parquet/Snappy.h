#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

/// A decoder of Snappy, on which a scan of most Parquet files would otherwise
/// spend three quarters of its time. Snappy's own finds each element only after
/// the one before, and numbers make an element of every few bytes; this one
/// finds a vector of them at once. Both functions throw `Error` for bad data.
namespace plait::formats::snappy {

/// How far past its result `decompress` may write.
constexpr size_t kSlack = size_t{10} << 10;

/// Never more than `compressed` could give.
size_t decompressedSize(std::span<const uint8_t> compressed);

/// `out` has room for `decompressedSize` bytes and `kSlack`.
void decompress(std::span<const uint8_t> compressed, uint8_t *out);

} // namespace plait::formats::snappy
