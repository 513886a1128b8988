#include "plait/Conversion/ModelPasses.h"
#include "plait/Dialect/AI/IR/AI.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::ai {

#define GEN_PASS_DEF_OUTLINESTEPS
#include "plait/Conversion/ModelPasses.h.inc"

namespace {

/// Work below this is not worth a step of its own, or a second thread.
constexpr int64_t kLargeWork = int64_t{1} << 16;

int64_t countOf(Value value) {
  const auto shaped = dyn_cast<ShapedType>(value.getType());
  return shaped ? shaped.getNumElements() : 1;
}

/// Roughly how many simple ops `op` runs.
int64_t workOf(Operation *op) {
  constexpr int64_t kMost = int64_t{1} << 30;
  constexpr int64_t kUnknownTrips = 4;
  int64_t work = isa<math::MathDialect>(op->getDialect()) ? 16 : 1;
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      work = std::min(work + workOf(&inner), kMost);
  if (auto loop = dyn_cast<scf::ForOp>(op))
    work *= std::clamp<int64_t>(
        getConstantIntValue(loop.getUpperBound()).value_or(kUnknownTrips), 1,
        kMost);
  if (isa<linalg::GenericOp, ReshapeOp>(op))
    work *= countOf(op->getResult(0));
  return std::min(work, kMost);
}

bool canBeShared(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  return generic && generic.getNumResults() == 1 &&
         generic.getNumReductionLoops() == 0 &&
         generic.getIndexingMapsArray().back().isPermutation() &&
         workOf(op) >= kLargeWork;
}

/// Whether each step that needs `op` gets a copy of it.
bool isCopied(Operation *op) {
  constexpr int64_t kLargestCopied = 16;
  return isa_and_present<tensor::EmptyOp>(op) ||
         (isa_and_present<arith::ConstantOp>(op) &&
          countOf(op->getResult(0)) <= kLargestCopied);
}

SetVector<Value> inputsOf(Operation *op) {
  SetVector<Value> inputs(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  return inputs;
}

/// Moves the ops that depend on no parameter to the front, and gives the first
/// of the others.
Operation *hoistConstantOps(Block &body) {
  DenseSet<Value> varying(llvm::from_range, body.getArguments());
  Operation *first = nullptr;
  for (Operation &op : llvm::make_early_inc_range(body.without_terminator())) {
    if (llvm::any_of(inputsOf(&op),
                     [&](Value v) { return varying.contains(v); })) {
      varying.insert_range(op.getResults());
      first = first ? first : &op;
    } else if (first) {
      op.moveBefore(first);
    }
  }
  return first;
}

class Outliner {
public:
  Outliner(func::FuncOp function, SymbolTable &symbols)
      : function(function), symbols(symbols) {}

  void run() {
    // LLVM's time grows faster than a function does.
    constexpr size_t kMostOps = 48;
    Block &body = function.front();
    const Operation *firstVarying = hoistConstantOps(body);
    for (Operation &op :
         llvm::make_early_inc_range(body.without_terminator())) {
      if (&op == firstVarying || group.size() >= kMostOps)
        outlineGroup();
      place(&op);
    }
    outlineGroup();
    for (Operation &op : llvm::make_early_inc_range(body))
      if (isCopied(&op) && op.use_empty())
        op.erase();
  }

private:
  void place(Operation *op) {
    constexpr int64_t kLargestReshapeInStep = 256;
    if (isa<tensor::EmptyOp, arith::ConstantOp>(op))
      return;
    const bool needsGroup = llvm::any_of(op->getOperands(), [&](Value v) {
      return group.contains(v.getDefiningOp());
    });
    if (isa<CustomOp>(op) ||
        (isa<ReshapeOp>(op) &&
         (!needsGroup || workOf(op) > kLargestReshapeInStep))) {
      if (needsGroup)
        outlineGroup();
    } else if (canBeShared(op)) {
      outlineGroup();
      const int64_t work = workOf(op);
      group.insert(op);
      outlineGroup()->setAttr(kWork, Builder(function).getI64IntegerAttr(work));
    } else {
      group.insert(op);
    }
  }

  /// The call takes the place of the group's last op.
  func::FuncOp outlineGroup() {
    if (group.empty())
      return nullptr;
    SetVector<Value> inputs;
    SetVector<Operation *> copied;
    SmallVector<Value> outputs;
    for (Operation *op : group) {
      for (const Value input : inputsOf(op)) {
        if (isCopied(input.getDefiningOp()))
          copied.insert(input.getDefiningOp());
        else if (!group.contains(input.getDefiningOp()))
          inputs.insert(input);
      }
      llvm::copy_if(op->getResults(), std::back_inserter(outputs),
                    [&](Value result) { return isUsedElsewhere(result); });
    }

    func::FuncOp step = writeStep(inputs.getArrayRef(), copied, outputs);
    OpBuilder builder(group.back());
    auto call = func::CallOp::create(builder, step.getLoc(), step,
                                     inputs.getArrayRef());
    for (auto [old, result] : llvm::zip(outputs, call.getResults()))
      old.replaceAllUsesWith(result);
    for (Operation *op : llvm::reverse(group))
      op->erase();
    group.clear();
    return step;
  }

  bool isUsedElsewhere(Value value) {
    return llvm::any_of(value.getUsers(), [&](Operation *user) {
      return !group.contains(function.front().findAncestorOpInBlock(*user));
    });
  }

  func::FuncOp writeStep(ValueRange inputs,
                         const SetVector<Operation *> &copied,
                         ValueRange outputs) {
    ImplicitLocOpBuilder b(group.back()->getLoc(), function.getContext());
    auto step = func::FuncOp::create(
        b, "step_" + std::to_string(stepCount++),
        b.getFunctionType(inputs.getTypes(), outputs.getTypes()));
    step.setPrivate();
    symbols.insert(step);
    b.setInsertionPointToEnd(step.addEntryBlock());
    for (const auto [i, type] : llvm::enumerate(inputs.getTypes()))
      if (isa<TensorType>(type))
        step.setArgAttr(i,
                        bufferization::BufferizationDialect::kWritableAttrName,
                        b.getBoolAttr(false));
    IRMapping values;
    values.map(inputs, step.getArguments());
    for (Operation *op : llvm::concat<Operation *const>(copied, group))
      b.clone(*op, values);
    func::ReturnOp::create(b, llvm::map_to_vector(outputs, [&](Value old) {
                             return values.lookup(old);
                           }));
    return step;
  }

  func::FuncOp function;
  SymbolTable &symbols;
  SetVector<Operation *> group;
  size_t stepCount = 0;
};

struct OutlineSteps final : impl::OutlineStepsBase<OutlineSteps> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (func::FuncOp function :
         llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      const WalkResult nested = function.walk([&](CustomOp op) {
        if (op->getParentOp() == function)
          return WalkResult::advance();
        op.emitError("a kernel in a branch or a loop is not implemented");
        return WalkResult::interrupt();
      });
      if (nested.wasInterrupted())
        return signalPassFailure();
      if (function.getBody().hasOneBlock())
        Outliner(function, symbols).run();
    }
  }
};

} // namespace
} // namespace mlir::ai
