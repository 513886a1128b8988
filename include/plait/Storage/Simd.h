#pragma once

#include "plait/Support/LogicalType.h"

#include <span>

/// The loops of a scan, in the best instructions that the CPU has. A mask has a
/// bit per row, in 64-bit words. Unless it says otherwise, a function reads and
/// writes its arrays up to the next multiple of 64 rows, and takes integers of
/// at most 64 bits.
namespace plait::storage::simd {

/// Sets the bits of the values from `min` to `max`, which `type` must hold.
void markRange(PhysicalType type, const void *values, size_t rows, int64_t min,
               int64_t max, uint64_t *mask);

/// The same for floats; NaN is marked exactly if `nan`.
void markFloatRange(PhysicalType type, const void *values, size_t rows,
                    double min, double max, bool nan, uint64_t *mask);

/// Sets the bits of the rows whose offset is set in `bitmap`. An offset past
/// `last` counts as `last`.
void markMembers(const uint32_t *offsets, size_t rows, const uint32_t *bitmap,
                 uint32_t last, uint64_t *mask);

/// Clears the bits of `mask` that `other ^ flip` lacks, and counts the rest.
size_t intersect(uint64_t *mask, const uint64_t *other, uint64_t flip,
                 size_t rows);

/// Lists the set bits.
void listRows(const uint64_t *mask, size_t rows, uint16_t *out);

/// Writes a byte per row: 1 where its bit is clear, else 0.
void expandClearBits(const uint64_t *mask, size_t rows, uint8_t *out);

/// Writes `base + value`, wrapping, for the rows in `mask`. Without a mask it
/// does so for all, and goes less than 64 bytes past the end of either array.
void convert(PhysicalType from, const void *values, size_t rows,
             const uint64_t *mask, int64_t base, PhysicalType to, void *out);

/// The extremes of at least one value. Reads no further than `rows`.
IntegerRange findRange(PhysicalType type, const void *values, size_t rows);

/// Unpacks `count` numbers of `width` bits, lowest bit first, skipping `first`.
/// Bytes past `packed` count as zero. Writes up to 64 bytes past the last.
void unpackBits(std::span<const uint8_t> packed, unsigned width, size_t first,
                size_t count, uint32_t *out);

} // namespace plait::storage::simd
