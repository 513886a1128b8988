#include "Block.h"

namespace plait::storage {
namespace {

class BlockSource final : public SliceSource {
public:
  BlockSource(const BlockList &blocks, MemoryAccount &memory)
      : blocks(blocks), memory(memory) {}

  bool openMorsel(uint64_t position) override {
    if (position >= blocks.size())
      return false;
    block = blocks[position].get();
    views.resize(block->columns.size());
    first = end = 0;
    return true;
  }

  bool canGoBack() const override { return true; }

  Bounds bounds(size_t column) override {
    return block->columns[column].bounds;
  }

  size_t nextRows() override {
    first = end;
    end = std::min<size_t>(first + kBatchSize, block->rows);
    return end - first;
  }

  Slice read(size_t column, const Selection &selection) override {
    const Segment &segment = block->columns[column];
    Slice slice{.type = segment.type,
                .values = segment.values + first * byteWidth(segment.type),
                .base = segment.base,
                .valid = segment.valid ? segment.valid + first / 64 : nullptr};
    if (segment.dictionary)
      slice.dictionary = &*segment.dictionary;
    if (segment.bytes)
      resolveOffsets(slice, segment.bytes, selection, views[column]);
    return slice;
  }

private:
  void resolveOffsets(Slice &slice, const char *bytes,
                      const Selection &selection, Buffer &room) {
    if (!room.data())
      room = allocateValues(memory, PhysicalType::String);
    if (slice.type == PhysicalType::Int32)
      makeViews(static_cast<const int32_t *>(slice.values), bytes, selection,
                room.data<StringView>());
    else
      makeViews(static_cast<const int64_t *>(slice.values), bytes, selection,
                room.data<StringView>());
    slice.type = PhysicalType::String;
    slice.values = room.data();
  }

  const BlockList &blocks;
  MemoryAccount &memory;
  std::vector<Buffer> views;
  const Block *block = nullptr;
  size_t first = 0;
  size_t end = 0;
};

Datum valueAt(const Segment &segment, size_t row) {
  const Datum stored = Datum::load(segment.type, segment.values, row);
  if (!isInteger(segment.type))
    return stored;
  const Int128 number = segment.base + stored.as<Int128>();
  const auto position = static_cast<size_t>(number);
  if (segment.dictionary)
    return Datum::load(PhysicalType::String, segment.dictionary->values,
                       position);
  if (!segment.bytes)
    return Datum::of(number);
  const auto end =
      Datum::load(segment.type, segment.values, row + 1).as<size_t>();
  return Datum::of(StringView({segment.bytes + position, end - position}));
}

} // namespace

void Segment::copyRow(size_t row, Chunk &chunk, size_t column,
                      size_t to) const {
  const bool isNull = valid && !isSet(valid, row);
  chunk.nulls(column)[to] = isNull ? 1 : 0;
  (isNull ? Datum() : valueAt(*this, row))
      .store(chunk.format(column).type, chunk.values(column), to);
}

std::unique_ptr<SliceSource> readBlocks(const BlockList &blocks,
                                        MemoryAccount &memory) {
  return std::make_unique<BlockSource>(blocks, memory);
}

} // namespace plait::storage
