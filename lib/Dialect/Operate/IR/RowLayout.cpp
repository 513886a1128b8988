#include "plait/Dialect/Operate/IR/RowLayout.h"

#include "plait/Catalog/Abi.h"

namespace mlir::operate {

using plait::PhysicalType;

static PhysicalType storedType(SlotAttr slot) {
  const PhysicalType narrowest = slot.narrowestType();
  const std::optional<Accumulator> accumulator = slot.getAccumulator();
  if (!plait::isInteger(narrowest) ||
      (accumulator != Accumulator::Sum && accumulator != Accumulator::Count))
    return narrowest;
  // A sum that no range bounds may leave its type, and come back into it.
  if (accumulator == Accumulator::Sum && !slot.getFacts().getRange())
    return PhysicalType::Int128;
  return std::max(narrowest, PhysicalType::Int64);
}

static bool canLackValue(SlotAttr slot) {
  const std::optional<Accumulator> accumulator = slot.getAccumulator();
  if (accumulator == Accumulator::Count)
    return false;
  return slot.getFacts().getNullable() ||
         (accumulator && accumulator != Accumulator::Sum);
}

RowLayout::RowLayout(Type state) : size(sizeof(plait::abi::Word)) {
  const SchemaAttr schema = schemaOf(state);
  for (const SlotAttr slot : schema.getKeys())
    keys.push_back({slot, storedType(slot)});
  for (const SlotAttr slot : schema.getValues())
    values.push_back({slot, storedType(slot)});

  SmallVector<Field *> placed(llvm::make_pointer_range(values));
  if (isa<HashJoinContextType>(state) && schema.hasExactKey())
    keys.front().type = PhysicalType::Int64; // It is the word itself.
  else
    placed.insert(placed.begin(), llvm::make_pointer_range(keys).begin(),
                  llvm::make_pointer_range(keys).end());

  // Widest first, so that no padding is needed.
  llvm::stable_sort(placed, [](const Field *a, const Field *b) {
    return plait::byteWidth(a->type) > plait::byteWidth(b->type);
  });
  for (Field *field : placed)
    field->offset = std::exchange(size, size + plait::byteWidth(field->type));
  for (Field *field : placed)
    if (canLackValue(field->slot))
      field->presenceOffset = size++;
  if (schema.getFlagged())
    flagOffset = size++;
  size = llvm::alignTo(size, sizeof(plait::abi::Word));
}

} // namespace mlir::operate
