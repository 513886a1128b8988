#include "RowFunction.h"
#include "plait/Conversion/TensorPasses.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::kernel {

#define GEN_PASS_DEF_PINBUFFERS
#include "plait/Conversion/TensorPasses.h.inc"

static bool isBuffer(Value value) { return isa<MemRefType>(value.getType()); }

static Value allocateBefore(Operation *op, Value like) {
  OpBuilder builder(op);
  return memref::AllocOp::create(builder, op->getLoc(),
                                 cast<MemRefType>(like.getType()));
}

static void copyBefore(Operation *op, Value from, Value to) {
  OpBuilder builder(op);
  if (from != to)
    linalg::CopyOp::create(builder, op->getLoc(), from, to);
}

/// Makes the value that a region gives through `use` arrive in `buffer`.
static void deliver(OpOperand &use, Value buffer) {
  copyBefore(use.getOwner(), use.get(), buffer);
  use.set(buffer);
}

// These leave each result unused, for canonicalization to drop.

static void pin(scf::IfOp op) {
  for (OpResult result : llvm::make_filter_range(op.getResults(), isBuffer)) {
    OpOperand &first = op.thenYield()->getOpOperand(result.getResultNumber());
    OpOperand &second = op.elseYield()->getOpOperand(result.getResultNumber());
    const Value buffer =
        first.get() == second.get() ? first.get() : allocateBefore(op, result);
    deliver(first, buffer);
    deliver(second, buffer);
    result.replaceAllUsesWith(buffer);
  }
}

static void pin(arith::SelectOp op) {
  if (!isBuffer(op))
    return;
  OpBuilder builder(op);
  const auto yielding = [](Value value) {
    return [=](OpBuilder &b, Location loc) {
      scf::YieldOp::create(b, loc, value);
    };
  };
  auto branch = scf::IfOp::create(builder, op.getLoc(), op.getCondition(),
                                  yielding(op.getTrueValue()),
                                  yielding(op.getFalseValue()));
  op.replaceAllUsesWith(branch.getResult(0));
  pin(branch);
}

/// The buffer that a loop starts with, or a copy that the loop may overwrite.
static Value stateOf(OpOperand &init, bool inPlace) {
  if (!inPlace)
    deliver(init, allocateBefore(init.getOwner(), init.get()));
  return init.get();
}

// Bufferization has seen to it that a loop passes on either the buffer that it
// got or a new one, so the copies below cannot overwrite each other's sources.
static void pin(scf::ForOp op) {
  for (OpResult result : llvm::make_filter_range(op.getResults(), isBuffer)) {
    BlockArgument argument = op.getTiedLoopRegionIterArg(result);
    OpOperand &next = *op.getTiedLoopYieldedValue(argument);
    const Value state =
        stateOf(*op.getTiedLoopInit(result), next.get() == argument);
    argument.replaceAllUsesWith(state);
    deliver(next, state);
    result.replaceAllUsesWith(state);
  }
}

static void pin(scf::WhileOp op) {
  for (OpResult result : llvm::make_filter_range(op.getResults(), isBuffer)) {
    const unsigned i = result.getResultNumber();
    BlockArgument tested = op.getBeforeArguments()[i];
    BlockArgument current = op.getAfterArguments()[i];
    OpOperand &forwarded = op.getConditionOp().getArgsMutable()[i];
    OpOperand &next = op.getYieldOp()->getOpOperand(i);
    const bool inPlace = forwarded.get() == tested && next.get() == current;
    const Value state = stateOf(op->getOpOperand(i), inPlace);
    tested.replaceAllUsesWith(state);
    if (auto fresh = forwarded.get().getDefiningOp<memref::AllocOp>();
        fresh && op->isAncestor(fresh))
      fresh->moveBefore(op);
    current.replaceAllUsesWith(forwarded.get());
    result.replaceAllUsesWith(forwarded.get());
    deliver(next, state);
  }
}

static LogicalResult checkForwarding(scf::WhileOp op) {
  const TypeRange before = op.getOperandTypes();
  const TypeRange after = op.getResultTypes();
  if (before == after || (llvm::none_of(op.getOperands(), isBuffer) &&
                          llvm::none_of(op.getResults(), isBuffer)))
    return success();
  return op.emitOpError("must have the same values in both regions");
}

static void addPoll(scf::WhileOp op, ModuleOp module) {
  auto builder = OpBuilder::atBlockBegin(module.getBody());
  if (!module.lookupSymbol(kPoll))
    func::FuncOp::create(builder, module.getLoc(), kPoll,
                         builder.getFunctionType({}, {}))
        .setPrivate();
  builder.setInsertionPointToStart(op.getAfterBody());
  func::CallOp::create(builder, op.getLoc(), kPoll, TypeRange());
}

static MemRefType bufferFor(Type type) {
  const auto buffer = dyn_cast<MemRefType>(type);
  return buffer ? buffer : MemRefType::get({}, type);
}

static void passEverythingInBuffers(func::FuncOp function) {
  Block &body = function.front();
  const Location loc = function.getLoc();
  auto builder = OpBuilder::atBlockBegin(&body);
  for (BlockArgument parameter : body.getArguments()) {
    if (isBuffer(parameter))
      continue;
    parameter.setType(bufferFor(parameter.getType()));
    auto load = memref::LoadOp::create(builder, loc, parameter, ValueRange());
    parameter.replaceAllUsesExcept(load, load);
  }

  const unsigned inputCount = body.getNumArguments();
  Operation *end = body.getTerminator();
  builder.setInsertionPoint(end);
  for (OpOperand &result : end->getOpOperands()) {
    Value value = result.get();
    const Value place = body.addArgument(bufferFor(value.getType()), loc);
    if (!isBuffer(value))
      memref::StoreOp::create(builder, loc, value, place, ValueRange());
    else if (value.getDefiningOp<memref::AllocOp>())
      value.replaceAllUsesWith(place);
    else
      copyBefore(end, value, place);
  }
  end->setOperands({});
  function.removeArgAttrsAttr();
  function.removeResAttrsAttr();
  function.setType(builder.getFunctionType(body.getArgumentTypes(), {}));
  for (const unsigned i : llvm::seq(inputCount, body.getNumArguments()))
    function.setArgAttr(i, kResult, builder.getUnitAttr());
}

namespace {

struct PinBuffers final : impl::PinBuffersBase<PinBuffers> {
  void runOnOperation() override {
    for (func::FuncOp function : definitionsIn(getOperation())) {
      if (!function.getBody().hasOneBlock()) {
        function.emitOpError("must have one block");
        return signalPassFailure();
      }
      // Inner ops come first, so a buffer that they only pass on is seen as
      // such.
      function.walk([&](Operation *op) { pinBuffersOf(op); });
      passEverythingInBuffers(function);
    }
  }

  void pinBuffersOf(Operation *op) {
    llvm::TypeSwitch<Operation *>(op)
        .Case<scf::IfOp, scf::ForOp, arith::SelectOp>([](auto op) { pin(op); })
        .Case([&](scf::WhileOp loop) {
          if (failed(checkForwarding(loop)))
            return signalPassFailure();
          pin(loop);
          addPoll(loop, getOperation());
        })
        .Case([](memref::CopyOp copy) {
          copyBefore(copy, copy.getSource(), copy.getTarget());
          copy.erase();
        });
  }
};

} // namespace

LogicalResult checkRowFunction(func::FuncOp function) {
  const auto isStatic = [](Type type) {
    const auto buffer = dyn_cast<MemRefType>(type);
    return buffer && buffer.hasStaticShape() && buffer.getLayout().isIdentity();
  };
  if (function.getNumResults() > 0 || !function.getBody().hasOneBlock() ||
      !llvm::all_of(function.getArgumentTypes(), isStatic))
    return function.emitOpError("is no row function; run kernel-pin-buffers");
  const WalkResult walk = function.walk([&](Operation *op) {
    if (llvm::none_of(op->getResults(), isBuffer) ||
        (isa<memref::AllocOp, memref::GetGlobalOp>(op) &&
         isStatic(op->getResult(0).getType())))
      return WalkResult::advance();
    op->emitOpError("gives a memref that is not pinned");
    return WalkResult::interrupt();
  });
  return failure(walk.wasInterrupted());
}

} // namespace mlir::kernel
