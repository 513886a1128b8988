#include "RowLoop.h"

#include "llvm/Support/SaveAndRestore.h"

// While the loop works on one row, it asks the cache for what later rows will
// look up. A lookup has two steps that can miss, an entry and the row that it
// points at, so the first is fetched twice as far ahead as the second.

namespace mlir::operate {

/// Enough rows to cover a miss, and few enough for the cache to track.
constexpr uint64_t kRowsAhead = 12;

/// Whether the keys can be had for any row of the batch, at next to no cost.
static bool areSourceColumns(const Row &row, OperandRange keys) {
  return !keys.empty() && llvm::all_of(keys, [&](Value key) {
    return row.has(sql::asColumn(key)) &&
           !sql::logicalType(key.getType()).isString();
  });
}

template <typename Op>
static OperandRange keysOf(Op op, Region &expressions) {
  return sql::yielded(expressions)
      .take_front(op.getState().getType().getSchema().getKeys().size());
}

void RowLoop::writePrefetches(Value batchSize) {
  // The columns of these sources are read at `position`, whatever that is then.
  if (section.rows || !isa<ScanInitOp, BufferSinkOp>(pipeline.source))
    return;
  const auto ahead = [&](uint64_t rows, function_ref<Value()> address) {
    const Value later = code.create<LLVM::UMinOp>(
        code.add(position, code.word(rows)), code.sub(batchSize, code.word(1)));
    const llvm::SaveAndRestore moved(position, later);
    code.create<LLVM::Prefetch>(address(), /*rw=*/0, /*hint=*/3, /*cache=*/1);
  };
  const auto entryThenRow = [&](function_ref<Value()> entry, int64_t offset) {
    ahead(2 * kRowsAhead, entry);
    ahead(kRowsAhead, [&] {
      return rowOfEntry(code, code.load(code.i64, entry(), offset));
    });
  };

  for (Operation *op : chain) {
    // Past a filter, most of what was fetched could be for nothing.
    if (isa<FilterOp>(op) || endsBefore(op))
      return;
    if (auto probe = dyn_cast<HashJoinProbeOp>(op)) {
      // A bucket's rows start where the entry before it points.
      if (probe.getLarge() &&
          areSourceColumns(row, keysOf(probe, probe.getKeys())))
        entryThenRow([&] { return findDirectoryEntry(probe); },
                     -int64_t{sizeof(uint64_t)});
      continue;
    }
    auto groups = dyn_cast<GroupAggregateSourceOp>(op);
    if (!groups || !areSourceColumns(row, keysOf(groups, groups.getInputs())))
      continue;
    auto init = cast<GroupAggregateInitOp>(pipeline.init);
    const auto place = [&] { return findFirstPlace(groups); };
    if (init.getLarge() && groupsAreDense())
      ahead(2 * kRowsAhead, place);
    else if (init.getLarge())
      entryThenRow(place, 0);
  }
}

} // namespace mlir::operate
