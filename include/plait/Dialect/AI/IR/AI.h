#pragma once

#include "plait/Catalog/CustomKernel.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "plait/Dialect/AI/IR/AIOpsDialect.h.inc"
#define GET_OP_CLASSES
#include "plait/Dialect/AI/IR/AIOps.h.inc"

namespace mlir::ai {

using plait::model::Array;
using plait::model::ArrayType;
using plait::model::Element;
using plait::model::Shape;

/// How a tensor holds such an element.
Type storageType(MLIRContext *context, Element element);
RankedTensorType tensorType(MLIRContext *context, const ArrayType &type);
/// The reverse, for a tensor or a scalar, taking integers as signed.
std::optional<ArrayType> arrayTypeOf(Type type);

inline ArrayRef<int64_t> shapeOf(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getShape();
}

DenseElementsAttr toAttribute(MLIRContext *context, const Array &array);
/// Of a number, a string, or an array of them. It may point into the context.
std::optional<Array> toArray(Attribute attribute);
/// The same, if `value` is a constant.
std::optional<Array> constantOf(Value value);

/// `message`, after the name in `loc` if it has one.
std::string describe(Location loc, StringRef message);

/// How a window slides along one axis.
struct Sliding {
  int64_t window = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t padBefore = 0;
  int64_t padAfter = 0;

  int64_t reach() const { return (window - 1) * dilation + 1; }
  /// How many places the window takes along an axis of that extent.
  int64_t places(int64_t extent) const {
    const int64_t room = extent + padBefore + padAfter - reach();
    return room < 0 ? 0 : room / stride + 1;
  }
};

/// Along the height and the width, for a convolution or a pool.
template <typename Op>
std::array<Sliding, 2> slidingOf(Op op) {
  ArrayRef<int64_t> window;
  if constexpr (std::is_same_v<Op, Conv2DOp>)
    window = shapeOf(op.getFilter()).take_back(2);
  else
    window = op.getWindow();
  const auto along = [&](size_t i) {
    return Sliding{window[i], op.getStrides()[i], op.getDilations()[i],
                   op.getPads()[i], op.getPads()[i + 2]};
  };
  return {along(0), along(1)};
}

} // namespace mlir::ai
