#pragma once

#include "Block.h"
#include "DistinctSketch.h"

namespace plait::storage {

/// Compresses rows into blocks. For one thread.
class BlockEncoder {
public:
  explicit BlockEncoder(MemoryAccount &memory) : memory(memory) {}

  /// Encodes a chunk that has rows and is nullable throughout, overwriting the
  /// values of its NULLs. Adds the values to `sketches`, if there are any.
  std::shared_ptr<const Block> encode(Chunk &chunk, size_t stringBytes,
                                      std::span<DistinctSketch> sketches = {});

  /// The same for one column.
  Segment encodeColumn(Chunk &chunk, size_t column,
                       DistinctSketch *sketch = nullptr);

private:
  /// Aligned bytes that last as long as `segment`.
  std::byte *allocate(Segment &segment, size_t size);

  bool encodeNulls(Segment &segment, Chunk &chunk, size_t column);
  void encodeIntegers(Segment &segment, PhysicalType type, const void *values,
                      size_t rows, const IntegerRange &range);
  void encodeVerbatim(Segment &segment, PhysicalType type, const void *values,
                      size_t rows);
  bool encodeDictionary(Segment &segment, std::span<const StringView> texts);
  void encodeOffsets(Segment &segment, std::span<StringView> texts);

  MemoryAccount &memory;
  /// Blocks that are here to stay are cut from slabs, which get huge pages.
  bool usesSlabs = false;
  std::shared_ptr<Buffer> slab;
  size_t slabUsed = 0;
  size_t allocated = 0;
};

} // namespace plait::storage
