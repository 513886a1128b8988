#include "plait/Dialect/Sql/IR/Sql.h"

using namespace mlir;
using namespace mlir::sql;
using plait::LogicalType;
using plait::TypeId;

ModuleOp InvokeOp::getKernel() {
  auto module = (*this)->getParentOfType<ModuleOp>();
  return module ? module.lookupSymbol<ModuleOp>(getCallee()) : ModuleOp();
}

int64_t InvokeOp::getScratchBytes() {
  return getKernel()->getAttrOfType<IntegerAttr>(kScratchBytes).getInt();
}

ArrayAttr InvokeOp::getErrors() {
  return getKernel()->getAttrOfType<ArrayAttr>(kErrors);
}

static bool isMadeOfTensors(LogicalType type) {
  if (type.id == TypeId::Struct)
    return llvm::all_of(type.members(), [](const plait::Member &field) {
      return isMadeOfTensors(field.type);
    });
  while (type.id == TypeId::Array)
    type = type.element();
  return type.id == TypeId::Double;
}

LogicalResult InvokeOp::verify() {
  const ModuleOp kernel = getKernel();
  if (!kernel || !kernel->getAttrOfType<IntegerAttr>(kScratchBytes) ||
      !getErrors() || !llvm::all_of(getErrors(), llvm::IsaPred<StringAttr>))
    return emitOpError() << "calls " << getCalleeAttr()
                         << ", which is no kernel";
  size_t arrays = 0;
  for (const Type input : getInputs().getTypes()) {
    const LogicalType type = logicalType(input);
    if (type.isSequence() ? !type.element().isFloat()
                          : type.id != TypeId::Double)
      return emitOpError() << "cannot pass " << input;
    arrays += type.isSequence() ? 1 : 0;
  }
  if (arrays != getLengths().size())
    return emitOpError() << "has " << getLengths().size() << " lengths for "
                         << arrays << " arrays";
  if (!isMadeOfTensors(getType().getLogical()))
    return emitOpError() << "cannot give " << getType();
  return success();
}

// It counts as able to raise, since it may also never end: either way, it must
// stay behind its guards.
Facts InvokeOp::inferFacts(ArrayRef<Facts> operands) {
  return {.nullable =
              !getLengths().empty() ||
              llvm::any_of(operands, [](const Facts &f) { return f.nullable; }),
          .mayRaise = true};
}
