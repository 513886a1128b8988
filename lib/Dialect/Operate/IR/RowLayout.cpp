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
  if (slot.isUnboundedSum())
    return PhysicalType::Int128;
  return std::max(narrowest, PhysicalType::Int64);
}

static bool canLackValue(SlotAttr slot) {
  const std::optional<Accumulator> accumulator = slot.getAccumulator();
  if (accumulator == Accumulator::Count || accumulator == Accumulator::Kernel)
    return false;
  return slot.getFacts().getNullable() ||
         (accumulator && accumulator != Accumulator::Sum);
}

static unsigned bytesOf(const RowLayout::Field &field) {
  const plait::Aggregate *kernels = field.slot.aggregate();
  return kernels ? llvm::alignTo(kernels->stateSize, sizeof(plait::abi::Word))
                 : plait::byteWidth(field.type);
}

RowLayout::RowLayout(Type state) {
  const SchemaAttr schema = schemaOf(state);
  size = schema.getRanks() ? sizeof(plait::abi::RankedRow)
                           : sizeof(plait::abi::Word);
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
    return bytesOf(*a) > bytesOf(*b);
  });
  for (Field *field : placed)
    field->offset = std::exchange(size, size + bytesOf(*field));
  for (Field *field : placed)
    if (canLackValue(field->slot))
      field->presenceOffset = size++;
  if (schema.getFlagged())
    flagOffset = size++;
  size = llvm::alignTo(size, sizeof(plait::abi::Word));
}

} // namespace mlir::operate
