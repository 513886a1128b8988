#include "plait/Dialect/Toy/IR/Toy.h"

#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::toy;

#include "plait/Dialect/Toy/IR/ToyEnums.cpp.inc"
#include "plait/Dialect/Toy/IR/ToyInterfaces.cpp.inc"
#include "plait/Dialect/Toy/IR/ToyOpsDialect.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "plait/Dialect/Toy/IR/ToyOpsTypes.cpp.inc"

namespace {

/// Anything may be inlined anywhere; a cast makes an argument generic.
struct ToyInliner final : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;
  using DialectInlinerInterface::handleTerminator;

  bool isLegalToInline(Operation *, Operation *, bool) const override {
    return true;
  }
  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const override {
    return true;
  }
  bool isLegalToInline(Operation *, Region *, bool,
                       IRMapping &) const override {
    return true;
  }

  void handleTerminator(Operation *op, ValueRange results) const override {
    for (auto [result, value] : llvm::zip_equal(results, op->getOperands()))
      result.replaceAllUsesWith(value);
  }

  Operation *materializeCallConversion(OpBuilder &builder, Value input,
                                       Type type, Location loc) const override {
    return CastOp::create(builder, loc, type, input);
  }
};

} // namespace

void ToyDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "plait/Dialect/Toy/IR/ToyOps.cpp.inc"
      >();
  addTypes<StructType, RangeType>();
  addInterfaces<ToyInliner>();
}

Operation *ToyDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                           Type type, Location loc) {
  if (const auto members = dyn_cast<ArrayAttr>(value))
    return StructConstantOp::create(builder, loc, type, members);
  return ConstantOp::create(builder, loc, type, cast<DenseElementsAttr>(value));
}

LogicalResult StructType::verify(function_ref<InFlightDiagnostic()> emitError,
                                 ArrayRef<Type> members) {
  if (members.empty())
    return emitError() << "a struct needs a member";
  for (const Type member : members)
    if (!isa<TensorType, StructType>(member))
      return emitError() << "a struct holds tensors and structs, not "
                         << member;
  return success();
}

bool toy::isTensor(Type type) {
  const auto tensor = dyn_cast<TensorType>(type);
  return tensor && tensor.getElementType().isF64() &&
         (!tensor.hasRank() || tensor.hasStaticShape());
}

TensorType toy::unrankedType(MLIRContext *context) {
  return UnrankedTensorType::get(Float64Type::get(context));
}

RankedTensorType toy::tensorType(MLIRContext *context,
                                 ArrayRef<int64_t> shape) {
  return RankedTensorType::get(shape, Float64Type::get(context));
}

DenseElementsAttr toy::numberAttr(MLIRContext *context, double number) {
  return DenseElementsAttr::get(tensorType(context, {}), number);
}

unsigned toy::arityOf(Function function) {
  if (function == Function::Where)
    return 3;
  return function < Function::Pow ? 1 : 2;
}
