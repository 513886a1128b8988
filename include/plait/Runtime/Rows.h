#pragma once

#include "plait/Catalog/Abi.h"
#include "plait/Catalog/Scan.h"
#include "plait/Runtime/Query.h"

#include <span>
#include <vector>

/// The rows of joins and aggregations. The runtime knows their shape and their
/// first word; only generated code knows the rest.
namespace plait::runtime {

inline abi::Word wordOf(const std::byte *row) {
  abi::Word word = 0;
  std::memcpy(&word, row, sizeof word);
  return word;
}

/// Rows are a few words long, too short to pay for a call of `memcpy`.
[[clang::no_builtin("memcpy")]] inline void
copyRow(std::byte *to, const std::byte *from, size_t rowSize) {
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t at = 0; at < rowSize; at += sizeof(abi::Word))
    __builtin_memcpy_inline(to + at, from + at, sizeof(abi::Word));
}

/// Rows that lie one after another.
struct RowSpan {
  std::byte *begin = nullptr;
  std::byte *end = nullptr;

  size_t bytes() const { return end - begin; }
};

inline size_t bytesOf(std::span<const RowSpan> spans) {
  size_t bytes = 0;
  for (const RowSpan &span : spans)
    bytes += span.bytes();
  return bytes;
}

/// What the runtime must know to move a row to disk.
struct RowShape {
  size_t size = 0;
  /// The offsets of its strings.
  std::vector<size_t> strings;
  /// Those of the aggregates' states that point at further memory.
  std::vector<std::pair<size_t, Aggregate::Relocate *>> kernels;

  bool hasPointers() const { return !strings.empty() || !kernels.empty(); }
};

struct RowBlock {
  Buffer memory;
  RowSpan rows;
};

/// The rows that one worker writes through a cursor.
class RowStore {
public:
  RowStore(Query &query, size_t rowSize, abi::RowCursor &cursor)
      : query(query), rowSize(rowSize), cursor(cursor) {}

  /// Points the cursor at a new block.
  void grow();
  /// Moves all rows written so far to the end of `out`.
  void moveTo(std::vector<RowBlock> &out);
  /// Of the rows written so far.
  size_t bytes() const { return capacity - (cursor.end - cursor.next); }

private:
  Query &query;
  size_t rowSize;
  abi::RowCursor &cursor;
  std::vector<RowBlock> blocks;
  size_t capacity = 0;
};

size_t countRows(std::span<const RowBlock> blocks, size_t rowSize);

/// Sends a word to partition `((word - base) * multiplier) >> shift`.
struct Partitioning {
  size_t count = 1;
  uint64_t base = 0;
  uint64_t multiplier = 1;
  uint64_t shift = 0;

  /// The base-2 logarithm of a count of partitions that each fit in a core's
  /// cache, and that one pass can write to.
  static int bitsFor(size_t bytes);
  /// That of all the query's runs: by the high bits of what a join hashes a
  /// word to, so that each partition is a range of its buckets.
  static Partitioning ofRuns(const Query &query);
};

struct PartitionedRows {
  Buffer memory;
  /// Each starts where the one before ends.
  std::vector<RowSpan> partitions;
};

/// Copies rows to their partitions, on all threads, freeing blocks as it goes.
PartitionedRows partitionRows(Query &query, std::vector<RowBlock> blocks,
                              size_t rowSize, const Partitioning &partitioning,
                              MemoryAccount &memory);

/// An aggregation's rows, and the generated code that merges two.
struct GroupRows {
  RowShape shape;
  abi::MergeFunction *merge = nullptr;
  /// The errors that `merge` numbers from `abi::kFirstError`.
  std::vector<Error> errors;

  /// Whether the rows are of one group, and so were merged. Throws `Error`.
  bool tryMerge(std::byte *into, const std::byte *from) const {
    const abi::Outcome outcome = merge(into, from);
    if (outcome >= abi::kFirstError)
      raise(outcome);
    return outcome != abi::kKeysDiffer;
  }
  [[noreturn]] void raise(abi::Outcome outcome) const;
};

/// Gives batches as `abi::Worker::batch` describes them for rows.
std::unique_ptr<Scan> scanRows(std::span<const RowSpan> spans, size_t rowSize);

} // namespace plait::runtime
