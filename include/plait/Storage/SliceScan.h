#pragma once

#include "plait/Catalog/Table.h"
#include "plait/Storage/Slice.h"

#include <functional>

namespace plait::storage {

/// Whether any row within some bounds may pass a filter.
using BoundsTest = std::function<bool(const Bounds &)>;

/// All that a kind of table writes in order to be scanned: one thread's walk
/// over its rows. `scanSlices` adds the filters and fills the batches.
class SliceSource {
public:
  virtual ~SliceSource() = default;

  /// Goes to the start of a morsel, or gives false if the table ends before it.
  /// Positions rise from call to call. The morsel may then be left unread.
  virtual bool openMorsel(uint64_t position) = 0;

  /// Whether it is cheap to open every morsel and count its first rows, and the
  /// source can then start again at any.
  virtual bool canGoBack() const { return false; }

  /// What is known of a column in this morsel.
  virtual Bounds bounds(size_t column) { return {}; }

  /// Offers, before the morsel's first rows, a filter that its bounds leave
  /// open. A source that knows more may then leave out rows that would fail.
  virtual void offer(const ScanFilter &filter, const BoundsTest &mayPass) {}

  /// Goes to the morsel's next rows, and counts them: at most `kBatchSize`, and
  /// 0 at its end.
  virtual size_t nextRows() = 0;

  /// A column of those rows, which lasts until `nextRows`. It is asked for at
  /// most once, and not at all if no row is left by its turn. Only the rows in
  /// `selection` will be used.
  ///
  /// Where the table's statistics have a dictionary, the slice has a sorted
  /// part of that one.
  virtual Slice read(size_t column, const Selection &selection) = 0;
};

/// Called once per reader, on any thread.
using SourceFactory = std::function<std::unique_ptr<SliceSource>()>;

/// Implements `Table::scan`.
std::unique_ptr<Scan> scanSlices(const Table &table, ScanRequest request,
                                 MemoryAccount &memory, SourceFactory factory);

} // namespace plait::storage
