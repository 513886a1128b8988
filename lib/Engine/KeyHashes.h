#pragma once

#include "plait/Catalog/Table.h"

namespace plait::engine {

/// The hashes of a table's keys, which spare a small INSERT a look at the whole
/// table. They may include keys that are gone or never arrived: a hash that is
/// new proves its key new, and one that is known proves nothing. So a failed
/// statement has nothing to undo here.
class KeyHashes {
public:
  explicit KeyHashes(std::shared_ptr<MemoryAccount> memory)
      : memory(std::move(memory)) {}

  /// Adds the keys of the rows from `firstRow` on, other than those with a
  /// NULL, and says whether all were new. The table's last column numbers its
  /// rows. Throws `Error` when memory runs out.
  bool add(const Table &numbered, std::span<const size_t> columns,
           size_t firstRow);
  size_t size() const { return count; }

private:
  bool insert(uint64_t hash);
  void reserve(size_t wanted);

  std::shared_ptr<MemoryAccount> memory;
  /// Open addressing; an empty entry is 0.
  Buffer entries;
  size_t capacity = 0;
  size_t count = 0;
};

} // namespace plait::engine
