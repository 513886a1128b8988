#include "plait/Dialect/Sql/IR/Invoke.h"

#include "plait/Catalog/KernelAbi.h"
#include "plait/Dialect/Sql/IR/Expressions.h"

namespace mlir::sql {

using plait::LogicalType;
using plait::TypeId;

ModuleOp InvokeOp::getKernel() {
  auto module = (*this)->getParentOfType<ModuleOp>();
  return module ? module.lookupSymbol<ModuleOp>(getCallee()) : ModuleOp();
}

int64_t InvokeOp::getScratchBytes() {
  const auto bytes = getKernel()->getAttrOfType<IntegerAttr>(kScratchBytes);
  return bytes ? bytes.getInt() : 0;
}

ArrayAttr InvokeOp::getErrors() {
  return getKernel()->getAttrOfType<ArrayAttr>(kErrors);
}

static bool isElement(LogicalType type) {
  return type.isFloat() || type.isIntegral() || type.id == TypeId::Boolean ||
         type.id == TypeId::Text;
}

LogicalResult InvokeOp::verify() {
  if (!getKernel())
    return emitOpError() << "calls " << getCalleeAttr()
                         << ", which is no kernel";
  size_t arrays = 0;
  for (const Type input : getInputs().getTypes()) {
    const LogicalType type = logicalType(input);
    if (type.isSequence()
            ? !isElement(type.element()) || type.element().isString()
            : !isElement(type))
      return emitOpError() << "cannot pass " << input;
    arrays += type.isSequence() ? 1 : 0;
  }
  if (arrays != getLengths().size())
    return emitOpError() << "has " << getLengths().size() << " lengths for "
                         << arrays << " arrays";
  for (const ResultTensor &tensor : tensorsOf(getType().getLogical()))
    if (!isElement(tensor.element))
      return emitOpError() << "cannot give " << getType();
  return success();
}

// It counts as able to raise, since it may also never end: either way, it must
// stay behind its guards.
Facts InvokeOp::inferFacts(ArrayRef<Facts> operands) {
  Facts facts = Facts::of(getType().getLogical());
  facts.nullable =
      !getLengths().empty() ||
      llvm::any_of(operands, [](const Facts &f) { return f.nullable; });
  facts.mayRaise = true;
  return facts;
}

SmallVector<ResultTensor> tensorsOf(LogicalType result) {
  SmallVector<ResultTensor> tensors;
  if (result.id == TypeId::Struct) {
    for (const plait::Member &field : result.members())
      tensors.append(tensorsOf(field.type));
    return tensors;
  }
  int64_t count = 1;
  for (; result.id == TypeId::Array; result = result.element())
    count *= result.length;
  return {{result, count, count <= plait::abi::kMostSpread}};
}

std::optional<ResultPart> ResultPart::of(Value value) {
  if (auto call = value.getDefiningOp<InvokeOp>())
    return ResultPart{call};
  auto take = value.getDefiningOp<CallOp>();
  if (!take ||
      !llvm::is_contained({"struct_extract", "list_extract"}, take.getCallee()))
    return std::nullopt;
  Value whole = take.getInputs()[0];
  // `list_extract` takes an ARRAY as a list.
  if (auto cast = whole.getDefiningOp<CastOp>()) {
    whole = cast.getInput();
    const LogicalType from = logicalType(whole.getType());
    if (from.id != TypeId::Array ||
        from.element() != logicalType(value.getType()))
      return std::nullopt;
  }
  const LiteralAttr key = asLiteral(take.getInputs()[1]);
  std::optional<ResultPart> part =
      key && !key.getNull() ? of(whole) : std::nullopt;
  if (!part)
    return std::nullopt;

  const LogicalType type = logicalType(whole.getType());
  const auto position = key.getDatum().as<int64_t>();
  if (type.id == TypeId::Struct) {
    for (const plait::Member &field : type.members().first(position - 1))
      part->tensor += tensorsOf(field.type).size();
    return part;
  }
  if (type.element().isNested() || position < 1 || position > type.length)
    return std::nullopt;
  part->element = position - 1;
  return part;
}

/// Whether `user` does nothing but take smaller parts of its operand.
static bool takesParts(Operation *user) {
  if (isa<CastOp>(user))
    return llvm::all_of(user->getUsers(), [](Operation *next) {
      return isa<CallOp>(next) && takesParts(next);
    });
  return isa<CallOp>(user) && ResultPart::of(user->getResult(0));
}

SmallVector<Value> usedParts(InvokeOp call) {
  SmallVector<Value> parts;
  for (Operation *op = call; op->getNumResults() > 0; op = op->getNextNode()) {
    const std::optional<ResultPart> part = ResultPart::of(op->getResult(0));
    if (part && part->call == call && !llvm::all_of(op->getUsers(), takesParts))
      parts.push_back(op->getResult(0));
  }
  return parts;
}

} // namespace mlir::sql
