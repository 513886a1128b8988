#include "plait/Dialect/AI/IR/AI.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

#include "plait/Dialect/AI/IR/AIOpsDialect.cpp.inc"

namespace mlir::ai {

void AIDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "plait/Dialect/AI/IR/AIOps.cpp.inc"
      >();
}

Operation *AIDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                          Type type, Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

Type storageType(MLIRContext *context, Element element) {
  if (element == Element::Float32)
    return Float32Type::get(context);
  if (element == Element::Float64)
    return Float64Type::get(context);
  return IntegerType::get(context, 8 * sizeOf(element));
}

RankedTensorType tensorType(MLIRContext *context, const ArrayType &type) {
  return RankedTensorType::get(type.shape, storageType(context, type.element));
}

std::optional<ArrayType> arrayTypeOf(Type type) {
  const auto shaped = dyn_cast<ShapedType>(type);
  for (const Element element :
       {Element::Float32, Element::Float64, Element::Int64, Element::Int32,
        Element::Int16, Element::Int8, Element::String})
    if (storageType(type.getContext(), element) == getElementTypeOrSelf(type))
      return ArrayType{element, shaped ? shaped.getShape().vec() : Shape()};
  return std::nullopt;
}

DenseElementsAttr toAttribute(MLIRContext *context, const Array &array) {
  return DenseElementsAttr::getFromRawBuffer(
      tensorType(context, array.type),
      {static_cast<const char *>(array.data), array.type.bytes()});
}

static std::optional<Array> fromDense(DenseElementsAttr dense) {
  const std::optional<ArrayType> type = arrayTypeOf(dense.getType());
  if (!type)
    return std::nullopt;
  const ArrayRef<char> raw = dense.getRawData();
  if (!raw.empty() && raw.size() == type->bytes())
    return Array{*type, raw.data()};
  // A splat holds its element once.
  const std::shared_ptr<char[]> all(new char[type->bytes()]);
  for (size_t i = 0; i < type->bytes(); i += raw.size())
    llvm::copy(raw, &all[i]);
  return Array{*type, all.get(), all};
}

/// The members must be all strings, or all numbers of one type.
static std::optional<Array> fromList(ArrayRef<Attribute> list, Shape shape) {
  if (llvm::all_of(list, llvm::IsaPred<StringAttr>)) {
    std::vector<std::string> strings;
    for (const Attribute member : list)
      strings.push_back(cast<StringAttr>(member).str());
    return Array::ofStrings(std::move(shape), std::move(strings));
  }
  if (!llvm::all_of(list, llvm::IsaPred<IntegerAttr, FloatAttr>))
    return std::nullopt;
  const Type type = cast<TypedAttr>(list.front()).getType();
  for (const Attribute member : list)
    if (cast<TypedAttr>(member).getType() != type)
      return std::nullopt;
  return fromDense(
      DenseElementsAttr::get(RankedTensorType::get(shape, type), list));
}

std::optional<Array> toArray(Attribute attribute) {
  return llvm::TypeSwitch<Attribute, std::optional<Array>>(attribute)
      .Case<DenseIntOrFPElementsAttr>(fromDense)
      .Case([](DenseArrayAttr list) -> std::optional<Array> {
        std::optional<ArrayType> type = arrayTypeOf(list.getElementType());
        if (!type)
          return std::nullopt;
        type->shape = {list.size()};
        return Array::of(*type, list.getRawData().data());
      })
      .Case([](ArrayAttr list) {
        return fromList(list.getValue(), {std::ssize(list)});
      })
      .Default([](Attribute single) { return fromList(single, {}); });
}

std::optional<Array> constantOf(Value value) {
  Attribute attribute;
  return matchPattern(value, m_Constant(&attribute)) ? toArray(attribute)
                                                     : std::nullopt;
}

std::string describe(Location loc, StringRef message) {
  const auto named = loc->findInstanceOf<NameLoc>();
  return (named ? named.getName().str() + ": " : "") + message.str();
}

} // namespace mlir::ai
