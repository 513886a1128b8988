#pragma once

#include "IntegerSet.h"
#include "plait/Storage/SliceScan.h"

namespace plait::storage {

/// A `ScanFilter` as all readers of a scan share it.
struct CompiledFilter {
  size_t column = 0;
  /// Null for the filter that keeps NULLs.
  std::unique_ptr<const Predicate> predicate;
  /// Whether a reader may leave the filter out.
  bool isHint = false;
  const ScanFilter *original = nullptr;
};

/// Whether every row of the source's morsel passes all `filters`.
bool passesWhole(std::span<const CompiledFilter> filters, SliceSource &source);

/// Reads each column of a source's current rows once.
class SliceCache {
public:
  SliceCache(SliceSource &source, size_t columns)
      : source(source), entries(columns) {}

  void forget() { ++batch; }

  const Slice &get(size_t column, const Selection &selection) {
    Entry &entry = entries[column];
    if (entry.batch != batch)
      entry = {source.read(column, selection), batch};
    return entry.slice;
  }

private:
  struct Entry {
    Slice slice;
    uint64_t batch = 0;
  };

  SliceSource &source;
  std::vector<Entry> entries;
  uint64_t batch = 1;
};

/// Applies a scan's filters for one reader, in the order that has lately
/// dropped rows most cheaply.
class FilterChain {
public:
  explicit FilterChain(std::span<const CompiledFilter> filters);

  /// Sets aside the filters that the source's morsel passes whole. Gives false
  /// if no row of it can pass.
  bool enterMorsel(SliceSource &source);

  void apply(SliceCache &slices, Selection &selection);

private:
  struct Step {
    const CompiledFilter *filter = nullptr;
    bool passesMorsel = false;
    /// For how many more reviews a hint that dropped too little is left out.
    int rest = 0;
    double cost = 1;
    /// Counts of rows, in which recent ones weigh most.
    double tested = 0;
    double passed = 0;
    /// The filter as a test of positions in the dictionary that it met last.
    std::unique_ptr<IntegerSet> codes;
    uint64_t dictionaryId = 0;

    void apply(const Slice &slice, Selection &selection);
    double costPerDroppedRow() const;
  };

  void review();

  std::vector<Step> steps;
  uint64_t batches = 0;
};

} // namespace plait::storage
