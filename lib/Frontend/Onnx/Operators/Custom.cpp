#include "Operators.h"

namespace plait::onnx {

/// The dialect's integers are signless, and a kernel sees them as signed.
static mlir::LogicalResult checkElement(Node &node, Element element) {
  if (element == Element::Bool || isUnsigned(element))
    return node.error() << "kernels on " << nameOf(element)
                        << " are not implemented";
  return mlir::success();
}

static mlir::Attribute toAttribute(mlir::Builder &b, const Array &array) {
  llvm::SmallVector<mlir::Attribute> members;
  for (const std::string_view text : array.strings())
    members.push_back(b.getStringAttr(text));
  if (array.type.element == Element::String)
    return array.type.shape.empty() ? members[0] : b.getArrayAttr(members);
  const auto dense = mlir::ai::toAttribute(b.getContext(), array);
  return array.type.shape.empty() ? dense.getSplatValue<mlir::Attribute>()
                                  : mlir::Attribute(dense);
}

Outputs callKernel(const model::CustomKernel &kernel, Node &node) {
  model::KernelCall call;
  llvm::SmallVector<mlir::Value> operands;
  for (const Tensor &input : node.inputs()) {
    if (!input)
      return node.error() << "no input of a kernel may be left out";
    if (failed(checkElement(node, input.element)))
      return mlir::failure();
    operands.push_back(input.value);
    call.inputs.push_back(
        mlir::ai::constantOf(input.value).value_or(Array{input.type()}));
  }
  for (const auto &[name, attribute] : node.definition.attributes)
    if (const Array *value = node.getArray(name))
      call.attributes[name] = *value;
  if (const std::optional<Error> error = kernel.check(call.attributes))
    return node.error() << std::string(error->what());
  Expected<std::vector<ArrayType>> inferred = kernel.infer(call);
  if (!inferred)
    return node.error() << std::string(inferred.error().what());

  llvm::SmallVector<mlir::Type> types;
  for (const ArrayType &type : *inferred) {
    if (!model::isWithinLimits(type.shape))
      return node.error() << "its kernel cannot give " << type.spell();
    if (failed(checkElement(node, type.element)))
      return mlir::failure();
    types.push_back(mlir::ai::tensorType(node.b.getContext(), type));
  }
  auto op = mlir::ai::CustomOp::create(node.b, types, kernel.name, operands);
  for (const auto &[name, value] : call.attributes)
    op->setDiscardableAttr(name, toAttribute(node.b, value));
  return Tensors(llvm::map_range(op.getResults(), Tensor::of));
}

} // namespace plait::onnx
