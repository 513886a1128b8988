#include "plait/Runtime/Chunks.h"

#include "SpanScan.h"

namespace plait::runtime {

using storage::Chunk;

std::shared_ptr<Chunk> createChunk(const Formats &formats,
                                   std::shared_ptr<MemoryAccount> memory) {
  struct Accounted {
    Accounted(const Formats &formats, std::shared_ptr<MemoryAccount> account)
        : memory(std::move(account)), chunk(formats, *memory) {}

    std::shared_ptr<MemoryAccount> memory;
    Chunk chunk;
  };
  const auto owner = std::make_shared<Accounted>(formats, std::move(memory));
  return {owner, &owner->chunk};
}

static void locateRows(const Chunk &chunk, size_t first, Vector *columns) {
  for (size_t column = 0; column < chunk.columnCount(); ++column)
    columns[column] = chunk.vector(column, first);
}

void appendRows(Chunk &to, const Chunk &from, size_t begin, size_t end) {
  std::vector<Vector> columns(from.columnCount());
  locateRows(from, begin, columns.data());
  to.append({static_cast<int64_t>(end - begin), columns.data()});
}

std::unique_ptr<Scan> scanChunks(const std::vector<ChunkPtr> &chunks) {
  auto scan = std::make_unique<SpanScan>(
      chunks.empty() ? 0 : chunks.front()->columnCount(),
      [chunks](size_t part, size_t first, Vector *columns) {
        locateRows(*chunks[part], first, columns);
      });
  for (const ChunkPtr &chunk : chunks)
    scan->addPart(chunk->size());
  return scan;
}

} // namespace plait::runtime
