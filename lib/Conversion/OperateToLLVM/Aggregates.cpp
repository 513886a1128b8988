#include "RowLoop.h"

namespace mlir::operate {

namespace abi = plait::abi;
using Field = RowLayout::Field;

/// Whether no range proves that the sum stays within its SQL type.
static bool isUnboundedSum(const Field &field) {
  return field.slot.getAccumulator() == Accumulator::Sum &&
         plait::isInteger(field.type) && !field.slot.getFacts().getRange();
}

/// A sum or a count in its full stored width.
static SqlValue loadTotal(Code &code, const Field &field, Value address) {
  SqlValue total = loadField(code, field, address);
  if (field.type == plait::PhysicalType::Int128)
    total.value = code.load(code.i128, address, field.offset);
  return total;
}

static void addTo(Code &code, const Field &field, Value address, SqlValue term,
                  Location loc) {
  SqlValue total = loadTotal(code, field, address);
  const Type type = total.value.getType();
  // No count of 64-bit terms that a machine can reach overflows 128 bits.
  const bool checked =
      isUnboundedSum(field) && term.value.getType() == code.i128;
  if (!total.type.isFloat())
    term.value = code.resize(term.value, type);
  term.value = code.select(term.null, code.zero(type), term.value);

  if (total.type.isFloat())
    total.value = code.create<LLVM::FAddOp>(total.value, term.value,
                                            LLVM::FastmathFlags::reassoc);
  else if (checked)
    total.value = addChecked(code, total.value, term.value, total.type, loc);
  else
    total.value = code.add(total.value, term.value);
  total.null = code.both(total.null, term.null);
  storeField(code, field, address, total);
}

/// Joins `input` to an accumulator. It is a row's value or, for a count, a
/// count.
static void accumulate(Code &code, const Field &field, Value address,
                       SqlValue input, Location loc) {
  const std::optional<Accumulator> kind = field.slot.getAccumulator();
  if (kind == Accumulator::Count || kind == Accumulator::Sum)
    return addTo(code, field, address, input, loc);

  const SqlValue held = loadField(code, field, address);
  Value better;
  if (kind == Accumulator::Min)
    better = isLess(code, input, held);
  else if (kind == Accumulator::Max)
    better = isLess(code, held, input);
  const Value replaces = code.unless(code.either(held.null, better),
                                     std::exchange(input.null, {}));
  code.ifThen(replaces, [&] { storeField(code, field, address, input); });
}

static void accumulateRow(Code &code, const RowLayout &layout, Value address,
                          ArrayRef<SqlValue> inputs, Location loc) {
  for (const auto [field, input] : llvm::zip(layout.values, inputs))
    accumulate(code, field, address,
               field.slot.getAccumulator() == Accumulator::Count
                   ? SqlValue{plait::TypeId::BigInt, code.word(1), input.null}
                   : input,
               loc);
}

static void storeKeys(Code &code, const RowLayout &layout, Value address,
                      ArrayRef<SqlValue> keys) {
  for (const auto [field, key] : llvm::zip(layout.keys, keys))
    storeField(code, field, address, key);
}

static Value loadGroupRows(Code &code, Value table) {
  return code.once([&] {
    return code.load(code.pointer, table, offsetof(abi::GroupTable, rows));
  });
}

/// The keys are the digits of the group's place, NULL being the greatest.
static Value findInArray(Code &code, Value table, const RowLayout &layout,
                         ArrayRef<SqlValue> keys) {
  Value place;
  for (const auto [field, key] : llvm::zip(layout.keys, keys)) {
    const auto [nullable, range, mayRaise] = field.slot.facts();
    const auto count = static_cast<uint64_t>(range.max - range.min + 1);
    Value digit = code.sub(code.resize(key.value, code.i64),
                           code.integer(code.i64, range.min));
    if (nullable)
      digit = code.select(key.null, code.word(count), digit);
    const Value base = code.word(count + (nullable ? 1 : 0));
    place = place ? code.add(code.mul(place, base), digit) : digit;
  }
  const Value address = code.element(loadGroupRows(code, table),
                                     place ? place : code.word(0), layout.size);
  code.rarely(code.isZero(code.load(code.i64, address)), [&] {
    code.store(code.word(1), address);
    storeKeys(code, layout, address, keys);
  });
  return address;
}

static Value findInHashTable(Code &code, Value table, const RowLayout &layout,
                             ArrayRef<SqlValue> keys) {
  const auto tableWord = [&](int64_t field) {
    return code.load(code.i64, table, field);
  };
  Block *tryEntry = code.createBlock(code.i64);
  Block *nextEntry = code.createBlock();
  Block *insert = code.createBlock();
  Block *found = code.createBlock(code.pointer);
  const Value hash = hashKeys(code, keys);
  code.jump(tryEntry,
            code.shiftRight(hash, tableWord(offsetof(abi::GroupTable, shift))));

  code.enter(tryEntry);
  const Value index = tryEntry->getArgument(0);
  const Value place = code.element(
      code.load(code.pointer, table, offsetof(abi::GroupTable, entries)), index,
      sizeof(uint64_t));
  const Value entry = code.load(code.i64, place);
  code.jumpIf(code.isZero(entry), insert);
  const Value tag = code.shiftRight(hash, code.word(abi::kTagBits));
  const Value difference =
      code.create<LLVM::AndOp>(code.create<LLVM::XOrOp>(entry, tag),
                               code.word((1U << abi::kTagBits) - 1));
  code.jumpIf(code.negate(code.isZero(difference)), nextEntry);
  const Value candidate = rowOfEntry(code, entry);
  for (const auto [field, key] : llvm::zip(layout.keys, keys))
    code.escapeIf(
        code.negate(areSame(code, key, loadField(code, field, candidate))),
        nextEntry);
  code.jump(found, candidate);

  code.enter(nextEntry);
  code.jump(tryEntry,
            code.create<LLVM::AndOp>(code.add(index, code.word(1)),
                                     tableWord(offsetof(abi::GroupTable, mask)))
                .getResult());

  code.enter(insert);
  const Value added =
      PLAIT_CALL(code, plaitAddGroup, code.argument(0), hash, place);
  code.stopUnless(added);
  storeKeys(code, layout, added, keys);
  code.jump(found, added);

  code.enter(found);
  return found->getArgument(0);
}

void RowLoop::writeOp(GroupAggregateSourceOp op) {
  const RowLayout layout(op.getState().getType());
  const SmallVector<SqlValue> inputs = evaluate(op.getInputs());
  const ArrayRef<SqlValue> keys =
      ArrayRef(inputs).take_front(layout.keys.size());
  const Value address = cast<GroupAggregateInitOp>(pipeline.init).getDense()
                            ? findInArray(code, sink(), layout, keys)
                            : findInHashTable(code, sink(), layout, keys);
  accumulateRow(code, layout, address, ArrayRef(inputs).drop_front(keys.size()),
                op.getLoc());
}

void RowLoop::writeOp(PlainAggregateSourceOp op) {
  // The loop works on a copy, which LLVM can keep in registers.
  const RowLayout layout(op.getState().getType());
  const Value shared = loadGroupRows(code, sink());
  const Value local = code.allocate(layout.size);
  const auto copy = [this, layout](Value to, Value from) {
    for (const Field &field : layout.values)
      storeField(code, field, to, loadTotal(code, field, from));
    return to;
  };
  code.once([&] { return copy(local, shared); });
  afterAll = [=] { copy(shared, local); };
  accumulateRow(code, layout, local, evaluate(op.getInputs()), op.getLoc());
}

void RowLoop::checkSums(Type state, Value address, Location loc) {
  for (const Field &field : RowLayout(state).values)
    if (isUnboundedSum(field))
      checkRange(code, loadTotal(code, field, address), loc);
}

void writeMerge(Code &code, Type state, Location loc) {
  const RowLayout layout(state);
  const Value into = code.argument(0);
  const Value from = code.argument(1);
  for (const Field &key : layout.keys)
    code.returnIf(code.negate(areSame(code, loadField(code, key, into),
                                      loadField(code, key, from))),
                  abi::kKeysDiffer);
  for (const Field &field : layout.values)
    accumulate(code, field, into, loadTotal(code, field, from), loc);
}

} // namespace mlir::operate
