#pragma once

#include "plait/Formats/Files.h"
#include "plait/Storage/Chunk.h"

namespace plait::formats {

/// Writes rows to a file, or to a folder of partitions. Nothing shows at the
/// target until `commit`; a writer that dies before that leaves no trace.
///
/// Methods run on the threads of the caller's TBB arena, and throw `Error`.
class Writer {
public:
  using Chunks = std::vector<std::shared_ptr<const storage::Chunk>>;

  /// The one pattern of `target` is the path.
  static std::unique_ptr<Writer> create(const FileRequest &target,
                                        const Schema &schema,
                                        std::shared_ptr<MemoryAccount> memory);
  virtual ~Writer() = default;

  /// Whether the target is a pipe or a device, which gets the rows at once.
  virtual bool isDirect() const = 0;
  /// How many rows a round should have to keep the threads busy.
  virtual uint64_t rowsPerRound() const = 0;
  /// Takes the next rows, whose first columns are those of the schema.
  virtual void write(Chunks chunks, const Checkpoint &checkpoint) = 0;
  virtual void commit() = 0;
};

} // namespace plait::formats
