#pragma once

#include "Encoder.h"

namespace plait::formats {

/// Where rows go. Methods throw.
class Target {
public:
  virtual ~Target() = default;
  virtual void write(Writer::Chunks chunks) = 0;
  virtual void commit() = 0;
};

/// What becomes of the partitions that a folder has already.
enum class Existing : uint8_t { Refuse, Remove, Keep, ReplaceSameFiles };

struct Partitioning {
  /// Of the rows that come in.
  Schema schema;
  /// Positions in `schema`: the columns that name folders, and those that go
  /// into the files.
  std::vector<size_t> keys, kept;
  Existing existing = Existing::Refuse;
  /// How many rows may wait to be sorted into files.
  uint64_t heldRows = 0;
};

/// `format` and `memory` outlive the target.
std::unique_ptr<Target> createPartitions(const std::string &path,
                                         Partitioning partitioning,
                                         const OutputFormat &format,
                                         MemoryAccount &memory);

} // namespace plait::formats
