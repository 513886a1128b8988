#include "RowLoop.h"

namespace mlir::operate {

namespace abi = plait::abi;

/// What a row with these keys is stored under.
static Value wordOf(Code &code, SchemaAttr schema, ArrayRef<SqlValue> keys) {
  return schema.hasExactKey() ? code.resize(keys.front().value, code.i64)
                              : hashKeys(code, keys);
}

/// Whether a key is NULL that can then match nothing.
static Value lacksKey(Code &code, SchemaAttr schema, ArrayRef<SqlValue> keys) {
  Value lacks;
  for (const auto [slot, key] : llvm::zip(schema.getKeys(), keys))
    if (!slot.facts().nullable)
      lacks = code.either(lacks, key.null);
  return lacks;
}

/// The two ranks of a build row, or a probe's two bounds on them, from the last
/// of `expressions`. `widest` has the two that rule nothing out.
static std::array<Value, 2> writeRanks(Code &code, const Row &row,
                                       SchemaAttr schema,
                                       ValueRange expressions,
                                       std::array<uint64_t, 2> widest) {
  std::array<Value, 2> ranks{code.word(widest[0]), code.word(widest[1])};
  const ArrayRef<OrderAttr> orders = schema.rankList();
  for (size_t i = 0; i < orders.size(); ++i) {
    Block *failed = code.createBlock(code.i32);
    Block *done = code.createBlock(code.i64);
    Block *outer = std::exchange(code.errorHandler, failed);
    const SqlValue value = ExpressionWriter(code, row).write(
        expressions.take_back(orders.size())[i]);
    code.errorHandler = outer;
    Value rank = PLAIT_CALL(
        code, plaitRank,
        code.integer(code.i32, static_cast<int>(value.type.physical())),
        spillDatums(code, value));
    if (orders[i].getDescending())
      rank = code.create<LLVM::XOrOp>(rank, code.word(UINT64_MAX));
    code.jump(done, code.select(value.null, code.word(~widest[i]), rank));
    if (code.enterIfReached(failed))
      code.jump(done, ranks[i]);
    code.enter(done);
    ranks[i] = done->getArgument(0);
  }
  return ranks;
}

/// Takes room for a row from an `abi::RowCursor`.
static Value appendRow(Code &code, Value cursor, int64_t size) {
  const Value next =
      code.load(code.pointer, cursor, offsetof(abi::RowCursor, next));
  const Value end =
      code.load(code.pointer, cursor, offsetof(abi::RowCursor, end));
  const Value address = code.choose(
      code.compare(Compare::eq, next, end),
      [&] {
        const Value grown =
            PLAIT_CALL(code, plaitGrowRows, code.argument(0), cursor);
        code.stopUnless(grown);
        return grown;
      },
      next);
  code.store(code.offset(address, size), cursor,
             offsetof(abi::RowCursor, next));
  return address;
}

void RowLoop::writeOp(HashJoinSourceOp op) {
  const SchemaAttr schema = op.getState().getType().getSchema();
  const RowLayout layout(op.getState().getType());
  const OperandRange expressions = sql::yielded(op.getInputs());
  const SmallVector<SqlValue> inputs =
      evaluate(expressions.drop_back(schema.rankList().size()));
  const ArrayRef<SqlValue> keys =
      ArrayRef(inputs).take_front(layout.keys.size());

  const Value address = appendRow(
      code,
      code.select(lacksKey(code, schema, keys),
                  code.offset(sink(), offsetof(abi::JoinBuild, unkeyed)),
                  code.offset(sink(), offsetof(abi::JoinBuild, keyed))),
      layout.size);
  if (!schema.hasExactKey())
    code.store(wordOf(code, schema, keys), address);
  for (const auto [field, input] : llvm::zip(
           llvm::concat<const RowLayout::Field>(layout.keys, layout.values),
           inputs))
    storeField(code, field, address, input);
  if (schema.getFlagged())
    code.store(code.zero(code.i8), address, layout.flagOffset);
  if (!schema.getRanks())
    return;
  const auto [first, second] =
      writeRanks(code, row, schema, expressions, {UINT64_MAX, 0});
  code.store(first, address, offsetof(abi::RankedRow, first));
  code.store(second, address, offsetof(abi::RankedRow, second));
}

bool RowLoop::probesSpilledJoin(Operation *op) const {
  auto probe = dyn_cast<HashJoinProbeOp>(op);
  return probe && llvm::is_contained(section.adaptation.spilledInputs,
                                     pipeline.inputIndex(probe.getState()));
}

// Without keys, each row reads the whole table, and their order gains nothing.
bool RowLoop::endsBefore(Operation *op) const {
  return probesSpilledJoin(op) && (!section.rows || op != chain.front()) &&
         !schemaOf(cast<HashJoinProbeOp>(op).getState().getType())
              .getKeys()
              .empty();
}

void RowLoop::writeWaitingRow(HashJoinProbeOp probe) {
  SmallVector<SlotAttr> slots;
  for (const sql::ColumnAttr column : liveColumns(probe))
    if (row.has(column))
      slots.push_back(SlotAttr::get(column, row.facts.at(column)));
  MLIRContext *context = probe.getContext();
  remainder = {
      section.adaptation,
      static_cast<size_t>(llvm::find(pipeline.chain, probe) -
                          pipeline.chain.begin()),
      HashJoinContextType::get(context, SchemaAttr::get(context, {}, slots))};

  const SchemaAttr schema = probe.getState().getType().getSchema();
  const Value word = wordOf(
      code, schema,
      evaluate(
          sql::yielded(probe.getKeys()).take_front(schema.getKeys().size())));
  const RowLayout layout(remainder->rows);
  const Value address = appendRow(
      code, code.offset(sink(), offsetof(abi::JoinBuild, keyed)), layout.size);
  code.store(word, address);
  // The rows own their strings, which so count towards the size of a run.
  for (const RowLayout::Field &field : layout.values) {
    SqlValue value = row.read(field.slot.getColumn());
    value.fleeting = true;
    storeField(code, field, address, value);
  }
}

bool RowLoop::canFreeStrings(HashJoinProbeOp probe) const {
  const auto isString = [](Value value) {
    return sql::logicalType(value.getType()).isString();
  };
  bool computes = false;
  for (Operation *op : llvm::make_range(llvm::find(pipeline.chain, probe),
                                        pipeline.chain.end()))
    op->walk([&](Operation *inner) {
      computes |=
          isa<sql::CallOp, sql::CastOp>(inner) && isString(inner->getResult(0));
    });
  // Output vectors, and rows that wait for a function, still point at theirs.
  auto output = dyn_cast<BufferSourceOp>(pipeline.chain.back());
  const bool waits =
      invocations || isa<func::ReturnOp>(pipeline.chain.back()) ||
      (output && llvm::any_of(sql::yielded(output.getInputs()), isString));
  return computes && !waits;
}

/// The loop over one row's partners. Each kind of probe decides what happens at
/// a partner, and what after the last.
class RowLoop::Probe {
public:
  Probe(RowLoop &loop, HashJoinProbeOp op)
      : loop(loop), code(loop.code), op(op),
        schema(op.getState().getType().getSchema()),
        layout(op.getState().getType()),
        keys(loop.evaluate(
            sql::yielded(op.getKeys()).take_front(layout.keys.size()))),
        conditions(sql::yielded(op.getConditions())) {}

  void write() {
    switch (op.getKind()) {
    case ProbeKind::Inner:
    case ProbeKind::Flag:
      findPartner(loop.nextRow);
      loop.nextRow = nextCandidate;
      return;
    case ProbeKind::Semi:
      findPartner(loop.nextRow);
      return;
    case ProbeKind::Anti:
      return writeAnti();
    case ProbeKind::Outer:
      return writeOuter();
    case ProbeKind::Single:
      return writeSingle();
    case ProbeKind::Mark:
    case ProbeKind::In:
    case ProbeKind::Any:
      return writeMark();
    }
  }

  Value findDirectoryEntry() {
    return placeOf(hashOf(wordOf(code, schema, keys)));
  }

private:
  /// States copy a spilled join's strings, rather than read them in any order.
  void bindFields(Value address, Value absent = {}) {
    loop.bindFields(layout, address, loop.probesSpilledJoin(op), absent);
  }

  Value hashOf(Value word) {
    return code.mul(code.sub(word, tableWord(offsetof(abi::JoinTable, base))),
                    tableWord(offsetof(abi::JoinTable, multiplier)));
  }

  Value placeOf(Value hash) {
    const Value bucket = code.create<LLVM::UMinOp>(
        code.shiftRight(hash, tableWord(offsetof(abi::JoinTable, bucketShift))),
        tableWord(offsetof(abi::JoinTable, lastBucket)));
    return code.element(
        tableField(code.pointer, offsetof(abi::JoinTable, directory)), bucket,
        sizeof(uint64_t));
  }

  Value tableField(Type type, size_t field) {
    return code.once([&] {
      const Value joins = code.workerField(offsetof(abi::Worker, joins));
      const unsigned input = loop.pipeline.inputIndex(op.getState());
      const Value table =
          code.load(code.pointer, joins, input * sizeof(void *));
      return code.load(type, table, static_cast<int64_t>(field));
    });
  }
  Value tableWord(size_t field) { return tableField(code.i64, field); }

  /// Jumps to `search` with the bounds of the word's bucket, or to `miss`.
  void findBucket(Value word, Block *search, Block *miss) {
    code.jumpIf(lacksKey(code, schema, keys), miss);
    const Value hash = hashOf(word);
    const Value place = placeOf(hash);
    const Value entry = code.load(code.i64, place);
    const Value tag = code.create<LLVM::AndOp>(
        code.shiftRight(hash, tableWord(offsetof(abi::JoinTable, tagShift))),
        code.word(abi::kTagBits - 1));
    code.jumpIf(code.negate(code.resize(code.shiftRight(entry, tag), code.i1)),
                miss);
    const Value before = code.load(code.i64, place, -int64_t{sizeof(uint64_t)});
    const SmallVector<Value> bucketRows{rowOfEntry(code, before),
                                        rowOfEntry(code, entry)};
    if (schema.getRanks())
      searchRanks(word, bucketRows, search);
    else
      code.jump(search, bucketRows);
  }

  /// Jumps to `search` with the part of a bucket that the bounds leave.
  void searchRanks(Value word, ValueRange bucket, Block *search) {
    const Value unsortedEnd =
        code.offset(bucket[0], abi::kUnrankedRows * layout.size);
    code.jumpIf(code.compare(Compare::ule, bucket[1], unsortedEnd), search,
                bucket);
    const auto [least, most] = writeRanks(
        code, loop.row, schema, sql::yielded(op.getKeys()), {0, UINT64_MAX});
    constexpr int64_t kNext = offsetof(abi::RowCursor, next);
    constexpr int64_t kEnd = offsetof(abi::RowCursor, end);
    const Value rows = code.allocate(sizeof(abi::RowCursor));
    code.store(bucket[0], rows, kNext);
    code.store(bucket[1], rows, kEnd);
    PLAIT_CALL(code, plaitNarrowBucket, rows, code.word(layout.size), word,
               least, most);
    code.jump(search, {code.load(code.pointer, rows, kNext),
                       code.load(code.pointer, rows, kEnd)});
  }

  /// Goes on at a row that has the keys and passes `conditions`, with its
  /// columns bound; jumping to `nextCandidate` then looks for another. Jumps to
  /// `exhausted` when there is none.
  void findPartner(Block *exhausted) {
    // With many partners, one batch can take as long as a whole query.
    constexpr int64_t kLongBucket = 16;
    const auto mayStop = [&] {
      code.stopUnless(PLAIT_CALL(code, plaitMayContinue, code.argument(0)));
    };
    if (keys.empty())
      mayStop();
    const Value word = wordOf(code, schema, keys);
    Block *search = code.createBlock({code.pointer, code.pointer});
    if (op.getKind() == ProbeKind::Outer) {
      // The row without a partner comes back to the loop, so it must enter it.
      Block *miss = code.createBlock();
      findBucket(word, search, miss);
      code.enter(miss);
      code.jump(search, {code.zero(code.pointer), code.zero(code.pointer)});
    } else {
      findBucket(word, search, exhausted);
    }
    code.enter(search);
    const Value cursor = code.variable(search->getArgument(0));
    if (!keys.empty())
      code.rarely(code.compare(Compare::ugt, search->getArgument(1),
                               code.offset(search->getArgument(0),
                                           kLongBucket * layout.size)),
                  mayStop);
    const Value mark =
        loop.canFreeStrings(op)
            ? PLAIT_CALL(code, plaitMarkScratch, code.argument(0))
            : Value();
    nextCandidate = code.createBlock();
    code.jump(nextCandidate);

    code.enter(nextCandidate);
    if (mark)
      PLAIT_CALL(code, plaitRewindScratch, code.argument(0), mark);
    partner = code.load(code.pointer, cursor);
    code.jumpIf(code.compare(Compare::eq, partner, search->getArgument(1)),
                exhausted);
    code.store(code.offset(partner, layout.size), cursor);
    if (!schema.hasExactKey() && !keys.empty())
      code.jumpIf(code.compare(Compare::ne, word, code.load(code.i64, partner)),
                  nextCandidate);
    for (auto [field, key] : llvm::zip(layout.keys, keys)) {
      const SqlValue stored = loadField(code, field, partner);
      const Value same = stored.null ? areSame(code, key, stored)
                                     : areEqual(code, key, stored);
      code.jumpIf(code.negate(same), nextCandidate);
    }
    bindFields(partner);
    ExpressionWriter(code, loop.row).require(conditions, nextCandidate);
    if (schema.getFlagged())
      flagPartner(exhausted);
  }

  /// Workers race to set the flag, which is harmless. Reading it first keeps
  /// its cache line shared.
  void flagPartner(Block *exhausted) {
    const Value address = code.offset(partner, layout.flagOffset);
    auto flag = code.create<LLVM::LoadOp>(code.i8, address, 1);
    flag.setOrdering(LLVM::AtomicOrdering::monotonic);
    const Value unflagged = code.isZero(flag);
    // Whoever flagged this row flags all others with its keys.
    if (op.getKind() == ProbeKind::Flag && conditions.empty())
      code.jumpIf(code.negate(unflagged), exhausted);
    code.ifThen(unflagged, [&] {
      code.create<LLVM::StoreOp>(code.integer(code.i8, 1), address, 1)
          .setOrdering(LLVM::AtomicOrdering::monotonic);
    });
  }

  void writeAnti() {
    Block *none = code.createBlock();
    findPartner(none);
    code.jump(loop.nextRow);
    code.enter(none);
  }

  Value emptyRow() {
    return tableField(code.pointer, offsetof(abi::JoinTable, emptyRow));
  }

  void writeOuter() {
    const Value passed = code.variable(code.boolean(false));
    Block *exhausted = code.createBlock();
    Block *pass = code.createBlock({code.pointer, code.i1});
    findPartner(exhausted);
    code.jump(pass, {partner, code.boolean(false)});
    code.enter(exhausted);
    code.jumpIf(code.load(code.i1, passed), loop.nextRow);
    code.jump(pass, {emptyRow(), code.boolean(true)});

    code.enter(pass);
    code.store(code.boolean(true), passed);
    bindFields(pass->getArgument(0), pass->getArgument(1));
    loop.nextRow = nextCandidate;
  }

  void writeSingle() {
    const Value first = code.variable(emptyRow());
    const auto isAbsent = [&](Value found) {
      return code.compare(Compare::eq, found, emptyRow());
    };
    Block *exhausted = code.createBlock();
    Block *done = code.createBlock(code.i1);
    findPartner(exhausted);
    code.jumpIf(code.negate(isAbsent(code.load(code.pointer, first))), done,
                code.boolean(true));
    code.store(partner, first);
    code.jump(nextCandidate);
    code.enter(exhausted);
    code.jump(done, code.boolean(false));

    code.enter(done);
    const Value found = code.load(code.pointer, first);
    bindFields(found, isAbsent(found));
    loop.bindMarker(op.getMarkerAttr(), done->getArgument(0));
  }

  void writeMark() {
    const bool tests = op.getKind() == ProbeKind::Any;
    const Value test = tests ? conditions.back() : Value();
    const Value sawNull = tests ? code.variable(code.boolean(false)) : Value();
    conditions = conditions.drop_back(tests ? 1 : 0);
    Block *exhausted = code.createBlock();
    Block *done = code.createBlock(code.i1);
    findPartner(exhausted);
    if (tests) {
      const SqlValue outcome = ExpressionWriter(code, loop.row).write(test);
      code.store(code.either(code.load(code.i1, sawNull), outcome.null),
                 sawNull);
      code.jumpIf(code.negate(isTrue(code, outcome)), nextCandidate);
    }
    code.jump(done, code.boolean(true));
    code.enter(exhausted);
    code.jump(done, code.boolean(false));

    code.enter(done);
    Value unknown;
    if (tests)
      unknown = code.load(code.i1, sawNull);
    else if (op.getKind() == ProbeKind::In)
      unknown =
          code.either(hasRows(offsetof(abi::JoinTable, unkeyedCount)),
                      code.both(keys.front().null,
                                hasRows(offsetof(abi::JoinTable, rowCount))));
    const Value found = done->getArgument(0);
    loop.bindMarker(op.getMarkerAttr(), found, code.unless(unknown, found));
  }

  Value hasRows(size_t count) {
    return code.negate(code.isZero(tableWord(count)));
  }

  RowLoop &loop;
  Code &code;
  HashJoinProbeOp op;
  SchemaAttr schema;
  RowLayout layout;
  SmallVector<SqlValue> keys;
  OperandRange conditions;
  Block *nextCandidate = nullptr;
  Value partner;
};

Value RowLoop::findDirectoryEntry(HashJoinProbeOp op) {
  return Probe(*this, op).findDirectoryEntry();
}

void RowLoop::writeOp(HashJoinProbeOp op) { Probe(*this, op).write(); }

} // namespace mlir::operate
