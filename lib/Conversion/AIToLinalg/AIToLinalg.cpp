#include "Lowering.h"
#include "plait/Conversion/ModelPasses.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::ai {

#define GEN_PASS_DEF_CONVERTAITOLINALG
#include "plait/Conversion/ModelPasses.h.inc"

static Tensor lower(TensorBuilder &t, ReshapeOp op) {
  const Tensor x = Tensor::of(op.getInput());
  const ArrayRef<int64_t> shape = op.getType().getShape();
  return t.generate(shape, [&](Position p) {
    return t.at(x, t.unflatten(t.flatten(p, shape), x.shape()));
  });
}

static Tensor lower(TensorBuilder &t, linalg::TransposeOp op) {
  const SmallVector<int64_t> back =
      invertPermutationVector(op.getPermutation());
  return t.generate(shapeOf(op.getInit()), [&](Position p) {
    return t.at(Tensor::of(op.getInput()), applyPermutation(p, back));
  });
}

/// Copies one part after the other, which unlike a generic needs no branches.
static Tensor lower(TensorBuilder &t, tensor::ConcatOp op) {
  Tensor whole = Tensor::of(
      tensor::EmptyOp::create(t.b, shapeOf(op), op.getType().getElementType()));
  int64_t offset = 0;
  for (const Value input : op.getInputs()) {
    const Tensor part = Tensor::of(input);
    const auto copy = [&](Position from, ArrayRef<Scalar> state) -> Scalars {
      Scalars to(from);
      to[op.getDim()] = to[op.getDim()] + offset;
      const SmallVector<Value> indices =
          llvm::map_to_vector(to, [&](Scalar i) { return t.toIndex(i); });
      return {{t.b,
               tensor::InsertOp::create(t.b, t.at(part, from).value,
                                        state[0].value, indices),
               whole.element}};
    };
    whole.value = t.loopOver(part.shape(),
                             Scalar(t.b, whole.value, whole.element), copy)[0]
                      .value;
    offset += part.dim(op.getDim());
  }
  return whole;
}

/// The first words hold the length and four bytes. The second hold the rest of
/// a short string, and the address of a long one.
static Scalar lower(TensorBuilder &t, StringEqualOp op) {
  const Scalar x(t.b, op.getLhs(), Element::String);
  const Scalar y(t.b, op.getRhs(), Element::String);
  const auto head = [](const Scalar &s) { return s.to(Element::UInt64); };
  const auto tail = [&](const Scalar &s) {
    return head(s.apply<arith::ShRUIOp>(64));
  };
  const auto byteOf = [&](const Scalar &s, const Scalar &i) {
    const Value address = LLVM::IntToPtrOp::create(
        t.b, t.b.getType<LLVM::LLVMPointerType>(), (tail(s) + i).value);
    return Scalar(t.b, LLVM::LoadOp::create(t.b, t.b.getI8Type(), address),
                  Element::UInt8);
  };
  const Scalar length = x.to(Element::UInt32);
  const Scalar startsAlike = head(x) == head(y);
  const auto compareBytes = [&] {
    return t.loop(length, startsAlike, [&](Scalar i, ArrayRef<Scalar> equal) {
      return Scalars{equal[0] & (byteOf(x, i) == byteOf(y, i))};
    })[0];
  };
  return t.when(startsAlike & (length > plait::StringView::kInlineSize),
                compareBytes, startsAlike & (tail(x) == tail(y)));
}

namespace {

struct ConvertAIToLinalg final
    : impl::ConvertAIToLinalgBase<ConvertAIToLinalg> {
  using ConvertAIToLinalgBase::ConvertAIToLinalgBase;

  void runOnOperation() override {
    multiplyRows(getOperation());
    lowerAll<Conv2DOp, MaxPoolOp, AvgPoolOp, BatchNormOp, LayerNormOp,
             SoftmaxOp, MatmulOp, TreeEnsembleOp, FillMissingOp, StringEqualOp,
             linalg::TransposeOp, tensor::ConcatOp>();
    // Last, since the others make some.
    if (!keepReshapes)
      lowerAll<ReshapeOp>();
  }

  template <typename... Ops>
  void lowerAll() {
    getOperation().walk([&](Operation *any) {
      llvm::TypeSwitch<Operation *>(any).template Case<Ops...>([&](auto op) {
        if (op->getNumResults() != 1 ||
            (!isa<StringEqualOp>(op) && !arrayTypeOf(op->getResultTypes()[0])))
          return;
        TensorBuilder t(op.getLoc(), OpBuilder(op));
        const Value result = lower(t, op).value;
        if (t.hasFailed())
          return signalPassFailure();
        op->replaceAllUsesWith(ValueRange(result));
        op.erase();
      });
    });
  }
};

} // namespace
} // namespace mlir::ai
