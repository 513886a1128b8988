#include "plait/Dialect/Toy/IR/Toy.h"

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionImplementation.h"

using namespace mlir;
using namespace mlir::toy;

/// One type where all three are the same, else `(lhs, rhs) -> result`.
static ParseResult parseBinaryTypes(OpAsmParser &parser, Type &lhs, Type &rhs,
                                    Type &result) {
  if (failed(parser.parseOptionalLParen())) {
    if (parser.parseType(result))
      return failure();
    lhs = rhs = result;
    return success();
  }
  return failure(parser.parseType(lhs) || parser.parseComma() ||
                 parser.parseType(rhs) || parser.parseRParen() ||
                 parser.parseArrow() || parser.parseType(result));
}

static void printBinaryTypes(OpAsmPrinter &printer, Operation *op, Type lhs,
                             Type rhs, Type result) {
  if (lhs == result && rhs == result)
    printer << result;
  else
    printer.printFunctionalType(op);
}

#define GET_OP_CLASSES
#include "plait/Dialect/Toy/IR/ToyOps.cpp.inc"

/// Whether inference could still make the two types one.
static bool mayMatch(Type a, Type b) {
  return a == b ||
         (isTensor(a) && isTensor(b) && succeeded(verifyCompatibleShape(a, b)));
}

static LogicalResult verifyTypes(Operation *op, StringRef what, TypeRange found,
                                 TypeRange wanted) {
  if (llvm::equal(found, wanted, mayMatch))
    return success();
  return op->emitOpError() << "has " << what << " (" << found << ") where ("
                           << wanted << ") are expected";
}

ParseResult FuncOp::parse(OpAsmParser &parser, OperationState &result) {
  return function_interface_impl::parseFunctionOp(
      parser, result, /*allowVariadic=*/false,
      getFunctionTypeAttrName(result.name),
      [](Builder &builder, ArrayRef<Type> inputs, ArrayRef<Type> results,
         function_interface_impl::VariadicFlag,
         std::string &) { return builder.getFunctionType(inputs, results); },
      getArgAttrsAttrName(result.name), getResAttrsAttrName(result.name));
}

void FuncOp::print(OpAsmPrinter &printer) {
  function_interface_impl::printFunctionOp(
      printer, *this, /*isVariadic=*/false, getFunctionTypeAttrName(),
      getArgAttrsAttrName(), getResAttrsAttrName());
}

LogicalResult FuncOp::verifyRegions() {
  for (const Type type : getArgumentTypes())
    if (!isTensor(type) && !isa<StructType>(type))
      return emitOpError() << "takes tensors of f64 and structs, not " << type;
  if (!isa<ReturnOp>(getBody().front().back()))
    return emitOpError() << "must end in toy.return";
  return success();
}

LogicalResult ReturnOp::verify() {
  return verifyTypes(*this, "operands", getOperandTypes(),
                     getParentOp().getResultTypes());
}

CallInterfaceCallable GenericCallOp::getCallableForCallee() {
  return getCalleeAttr();
}

void GenericCallOp::setCalleeFromCallable(CallInterfaceCallable callee) {
  setCalleeAttr(cast<FlatSymbolRefAttr>(cast<SymbolRefAttr>(callee)));
}

Operation::operand_range GenericCallOp::getArgOperands() { return getInputs(); }

MutableOperandRange GenericCallOp::getArgOperandsMutable() {
  return getInputsMutable();
}

LogicalResult
GenericCallOp::verifySymbolUses(SymbolTableCollection &symbolTable) {
  auto callee =
      symbolTable.lookupNearestSymbolFrom<FuncOp>(*this, getCalleeAttr());
  if (!callee)
    return emitOpError() << "calls " << getCalleeAttr()
                         << ", which is no toy.func";
  return failure(failed(verifyTypes(*this, "operands", getOperandTypes(),
                                    callee.getArgumentTypes())) ||
                 failed(verifyTypes(*this, "results", getResultTypes(),
                                    callee.getResultTypes())));
}

ParseResult ConstantOp::parse(OpAsmParser &parser, OperationState &result) {
  DenseElementsAttr value;
  if (parser.parseOptionalAttrDict(result.attributes) ||
      parser.parseAttribute(value, getValueAttrName(result.name),
                            result.attributes))
    return failure();
  Type type = value.getType();
  if (succeeded(parser.parseOptionalArrow()) && parser.parseType(type))
    return failure();
  result.addTypes(type);
  return success();
}

void ConstantOp::print(OpAsmPrinter &printer) {
  printer.printOptionalAttrDict((*this)->getAttrs(), {getValueAttrName()});
  printer << ' ' << getValue();
  if (getType() != getValue().getType())
    printer << " -> " << getType();
}

LogicalResult MapOp::verify() {
  const unsigned arity = arityOf(getFunction());
  if (getInputs().size() != arity)
    return emitOpError() << "has " << getInputs().size() << " operands, but "
                         << stringifyEnum(getFunction()) << " takes " << arity;
  return success();
}

static bool isValueOf(Attribute value, Type type) {
  if (const auto tensor = dyn_cast<DenseElementsAttr>(value))
    return isTensor(tensor.getType()) && mayMatch(tensor.getType(), type);
  const auto members = dyn_cast<ArrayAttr>(value);
  const auto structType = dyn_cast<StructType>(type);
  return members && structType &&
         llvm::equal(members, structType.getMembers(), isValueOf);
}

LogicalResult StructConstantOp::verify() {
  if (!isValueOf(getValue(), getType()))
    return emitOpError() << "has a value that does not fit " << getType();
  return success();
}

LogicalResult StructCreateOp::verify() {
  return verifyTypes(*this, "operands", getOperandTypes(),
                     getType().getMembers());
}

LogicalResult StructAccessOp::verify() {
  const ArrayRef<Type> members = getInput().getType().getMembers();
  if (getIndex() >= members.size())
    return emitOpError() << "takes member " << getIndexAttr().getInt() << " of "
                         << members.size();
  return verifyTypes(*this, "results", getType(), members[getIndex()]);
}

static LogicalResult verifyYield(Region &region, TypeRange wanted) {
  Operation *last = &region.front().back();
  if (!isa<YieldOp>(last))
    return region.getParentOp()->emitOpError()
           << "must end each region in toy.yield";
  return verifyTypes(last, "operands", last->getOperandTypes(), wanted);
}

static LogicalResult verifyNames(Operation *op, ArrayAttr names) {
  if (names.size() != op->getNumResults())
    return op->emitOpError() << "has " << names.size() << " names for "
                             << op->getNumResults() << " results";
  return success();
}

LogicalResult IfOp::verifyRegions() {
  return failure(failed(verifyNames(*this, getNames())) ||
                 failed(verifyYield(getThenRegion(), getResultTypes())) ||
                 failed(verifyYield(getElseRegion(), getResultTypes())));
}

LogicalResult WhileOp::verifyRegions() {
  const TypeRange types = getResultTypes();
  for (Region *region : getRegions())
    if (failed(verifyTypes(*this, "region arguments",
                           region->getArgumentTypes(), types)))
      return failure();
  return failure(
      failed(verifyNames(*this, getNames())) ||
      failed(verifyTypes(*this, "operands", getOperandTypes(), types)) ||
      failed(verifyYield(getTest(), unrankedType(getContext()))) ||
      failed(verifyYield(getBody(), types)));
}
