#include "RowLoop.h"

#include "llvm/Support/SaveAndRestore.h"

// While the loop works on one row, it asks the cache for what later rows will
// look up. A lookup has two steps that can miss, an entry and the row that it
// points at, so the first is fetched twice as far ahead as the second. The
// bytes of a group's string make a third.

namespace mlir::operate {

/// Enough rows to cover a miss, and few enough for the cache to track.
constexpr uint64_t kRowsAhead = 12;
constexpr int64_t kCacheLine = 64;

static void prefetch(Code &code, Value address) {
  code.create<LLVM::Prefetch>(address, /*rw=*/0, /*hint=*/3, /*cache=*/1);
}

/// Whether the keys can be had for any row of the batch, at next to no cost.
static bool areSourceColumns(const Row &row, OperandRange keys) {
  return !keys.empty() && llvm::all_of(keys, [&](Value key) {
    return row.has(sql::asColumn(key));
  });
}

static bool isString(Value key) {
  return sql::logicalType(key.getType()).isString();
}

/// Where a group's string has its bytes; nonsense for a short one, which does a
/// prefetch no harm. An empty entry reads `harmless` in place of a row.
static Value bytesOfKey(Code &code, Value entry, int64_t offset,
                        Value harmless) {
  const Value view = code.select(code.isZero(entry), harmless,
                                 code.offset(rowOfEntry(code, entry), offset));
  return code.load(code.pointer, view, sizeof(uint64_t));
}

template <typename Op>
static OperandRange keysOf(Op op, Region &expressions) {
  return sql::yielded(expressions)
      .take_front(op.getState().getType().getSchema().getKeys().size());
}

void RowLoop::hashBatch(ValueRange keys, Value batchSize) {
  hashes = code.allocate(plait::kBatchSize * sizeof(uint64_t));
  code.rarely(code.isZero(position), [&] {
    Block *loop = code.createBlock(code.i64);
    code.jump(loop, position);
    code.enter(loop);
    const llvm::SaveAndRestore<Value> moved(position, loop->getArgument(0));
    code.store(hashKeys(code, evaluate(keys)),
               code.element(hashes, position, sizeof(uint64_t)));
    const Value next = code.add(position, code.word(1));
    code.repeatIf(code.compare(Compare::ne, next, batchSize), loop, next);
  });
}

Value RowLoop::hashOf(ArrayRef<SqlValue> keys) {
  return hashes ? code.load(code.i64,
                            code.element(hashes, position, sizeof(uint64_t)))
                : hashKeys(code, keys);
}

void RowLoop::writePrefetches(Value batchSize) {
  // The columns of these sources are read at `position`, whatever that is then.
  if (section.rows || !isa<ScanInitOp, BufferSinkOp>(pipeline.source))
    return;
  // What is more than a word long may reach into a second cache line.
  const auto ahead = [&](uint64_t rows, function_ref<Value()> address,
                         int64_t bytes = 1) {
    const Value later = code.create<LLVM::UMinOp>(
        code.add(position, code.word(rows)), code.sub(batchSize, code.word(1)));
    const llvm::SaveAndRestore moved(position, later);
    const Value start = address();
    prefetch(code, start);
    if (bytes > 1)
      prefetch(code, code.offset(start, std::min(bytes - 1, kCacheLine)));
  };
  const auto entryThenRow = [&](function_ref<Value()> entry, int64_t offset,
                                Type state, uint64_t further = 0) {
    ahead(further + 2 * kRowsAhead, entry);
    ahead(
        further + kRowsAhead,
        [&] { return rowOfEntry(code, code.load(code.i64, entry(), offset)); },
        RowLayout(state).size);
  };

  for (Operation *op : chain) {
    // Past a filter, most of what was fetched could be for nothing.
    if (isa<FilterOp>(op) || endsBefore(op))
      return;
    if (auto probe = dyn_cast<HashJoinProbeOp>(op)) {
      // A bucket's rows start where the entry before it points.
      const OperandRange keys = keysOf(probe, probe.getKeys());
      if (probe.getLarge() && areSourceColumns(row, keys) &&
          llvm::none_of(keys, isString))
        entryThenRow([&] { return findDirectoryEntry(probe); },
                     -int64_t{sizeof(uint64_t)}, probe.getState().getType());
      continue;
    }
    auto groups = dyn_cast<GroupAggregateSourceOp>(op);
    if (!groups || !areSourceColumns(row, keysOf(groups, groups.getInputs())))
      continue;
    auto init = cast<GroupAggregateInitOp>(pipeline.init);
    const auto place = [&] { return findFirstPlace(groups); };
    const OperandRange keys = keysOf(groups, groups.getInputs());
    const auto text = llvm::find_if(keys, isString);
    if (!init.getLarge())
      continue;
    const Type state = groups.getState().getType();
    const RowLayout layout(state);
    if (groupsAreDense()) {
      ahead(2 * kRowsAhead, place, layout.size);
    } else if (text == keys.end()) {
      entryThenRow(place, 0, state);
    } else if (!invocations) {
      hashBatch(keys, batchSize);
      entryThenRow(place, 0, state, kRowsAhead);
      ahead(
          kRowsAhead,
          [&] {
            return bytesOfKey(code, code.load(code.i64, place()),
                              layout.keys[text - keys.begin()].offset, hashes);
          },
          kCacheLine);
    }
  }
}

} // namespace mlir::operate
