#include "plait/Dialect/Toy/IR/Shapes.h"
#include "plait/Dialect/Toy/Transforms/Passes.h"

#include "llvm/ADT/TypeSwitch.h"

namespace mlir::toy {

#define GEN_PASS_DEF_INFERSHAPES
#include "plait/Dialect/Toy/Transforms/Passes.h.inc"

static LogicalResult inferRegion(Region &region);

/// Carries a shape back to the `toy.undefined` that a value may come from. Any
/// other value already has one.
static void settle(Value value, Type type) {
  if (hasRank(value))
    return;
  value.setType(type);
  if (const auto argument = dyn_cast<BlockArgument>(value)) {
    auto loop = cast<WhileOp>(argument.getOwner()->getParentOp());
    return settle(loop.getResult(argument.getArgNumber()), type);
  }
  const unsigned i = cast<OpResult>(value).getResultNumber();
  if (auto branch = value.getDefiningOp<IfOp>())
    for (Region *region : branch.getRegions())
      settle(yieldOf(*region).getOperand(i), type);
  if (auto loop = value.getDefiningOp<WhileOp>())
    for (const Value source :
         std::array<Value, 4>{loop.getOperand(i), loop.getTest().getArgument(i),
                              loop.getBody().getArgument(i),
                              yieldOf(loop.getBody()).getOperand(i)})
      settle(source, type);
}

/// Gives each result of `op` the one shape of the two values that lead to it.
static LogicalResult join(Operation *op, ArrayAttr names, ValueRange first,
                          StringRef firstPlace, ValueRange second,
                          StringRef secondPlace) {
  for (auto [result, name, a, b] :
       llvm::zip_equal(op->getResults(), names.getAsValueRange<StringAttr>(),
                       first, second)) {
    if (hasRank(a) && hasRank(b) && a.getType() != b.getType())
      return emitError(op->getLoc())
             << name << " has shape " << spell(shapeOf(a)) << " " << firstPlace
             << " and " << spell(shapeOf(b)) << " " << secondPlace;
    if (!hasRank(a) && !hasRank(b))
      return emitError(op->getLoc()) << name << " never gets a value";
    result.setType(unrankedType(op->getContext()));
    settle(result, hasRank(a) ? a.getType() : b.getType());
  }
  return success();
}

static LogicalResult checkCondition(Value condition, Location loc) {
  if (!hasRank(condition))
    return emitError(loc, "the condition has no value");
  if (!shapeOf(condition).empty())
    return emitError(loc)
           << "a condition must be a number, not a tensor of shape "
           << spell(shapeOf(condition)) << "; where() chooses by element";
  return success();
}

static LogicalResult infer(IfOp op) {
  if (failed(checkCondition(op.getCondition(), op.getLoc())) ||
      failed(inferRegion(op.getThenRegion())) ||
      failed(inferRegion(op.getElseRegion())))
    return failure();
  return join(op, op.getNames(), yieldOf(op.getThenRegion()).getValues(),
              "on one path", yieldOf(op.getElseRegion()).getValues(),
              "on the other");
}

static LogicalResult infer(WhileOp op) {
  for (Region *region : op.getRegions()) {
    for (auto [argument, init] :
         llvm::zip_equal(region->getArguments(), op.getInits()))
      argument.setType(init.getType());
    if (failed(inferRegion(*region)))
      return failure();
  }
  if (failed(checkCondition(yieldOf(op.getTest()).getOperand(0), op.getLoc())))
    return failure();
  return join(op, op.getNames(), op.getInits(), "before the loop",
              yieldOf(op.getBody()).getValues(), "after its body");
}

/// Replaces the op by what it folds to, if anything.
static void foldAway(Operation *op) {
  OpBuilder builder(op);
  SmallVector<Value> folded;
  SmallVector<Operation *> constants;
  if (failed(builder.tryFold(op, folded, &constants)) || folded.empty())
    return;
  for (Operation *made : constants)
    if (auto constant = dyn_cast<ConstantOp>(made))
      constant.getResult().setType(
          cast<TensorType>(constant.getValue().getType()));
  op->replaceAllUsesWith(folded);
  op->erase();
}

static LogicalResult infer(StructAccessOp op) {
  if (auto create = op.getInput().getDefiningOp<StructCreateOp>()) {
    op.replaceAllUsesWith(create.getMembers()[op.getIndex()]);
    op.erase();
  } else {
    foldAway(op);
  }
  return success();
}

static LogicalResult checkOperands(Operation *op) {
  if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<UnrankedTensorType>))
    return op->emitOpError("has an operand that never gets a value");
  return success();
}

static LogicalResult infer(ShapeInference op) {
  if (failed(checkOperands(op)))
    return failure();
  const FailureOr<Shape> shape = op.inferShape();
  if (failed(shape) || failed(checkSize(*shape, op.getLoc())))
    return failure();
  Value result = op->getResult(0);
  if (hasRank(result) && failed(verifyShape(op)))
    return failure();
  result.setType(tensorType(op.getContext(), *shape));
  foldAway(op);
  return success();
}

/// Every value is defined above its uses, so one pass in order is enough.
static LogicalResult inferRegion(Region &region) {
  for (Operation &op : llvm::make_early_inc_range(region.front()))
    if (failed(
            llvm::TypeSwitch<Operation *, LogicalResult>(&op)
                .Case<IfOp, WhileOp, StructAccessOp, ShapeInference>(
                    [](auto known) { return infer(known); })
                .Case<PrintOp, ReturnOp, RangeOp>(checkOperands)
                .Case<StructConstantOp, StructCreateOp, UndefinedOp, YieldOp>(
                    [](Operation *) { return success(); })
                .Default([](Operation *other) {
                  return other->emitOpError("has no shape to infer");
                })))
      return failure();
  // Backwards, since a struct may hold another.
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(region.front())))
    if (isa<StructConstantOp, StructCreateOp, UndefinedOp>(op) &&
        op.use_empty())
      op.erase();
  return success();
}

static LogicalResult inferFunction(FuncOp function) {
  for (const Value parameter : function.getArguments()) {
    if (!hasRank(parameter))
      return emitError(function.getLoc())
             << "nothing gives shapes to the parameters of \""
             << function.getName() << "\"";
    if (failed(checkSize(shapeOf(parameter), function.getLoc())))
      return failure();
  }
  if (failed(inferRegion(function.getBody())))
    return failure();
  Operation &end = function.getBody().front().back();
  if (!llvm::all_of(end.getOperands(), hasRank))
    return emitError(end.getLoc())
           << "\"" << function.getName() << "\" cannot return a struct";
  function.setType(FunctionType::get(function.getContext(),
                                     function.getArgumentTypes(),
                                     end.getOperandTypes()));
  return success();
}

namespace {

struct InferShapes final : impl::InferShapesBase<InferShapes> {
  void runOnOperation() override {
    for (FuncOp function : getOperation().getOps<FuncOp>())
      if (function.isPublic() && failed(inferFunction(function)))
        return signalPassFailure();
  }
};

} // namespace
} // namespace mlir::toy
