#include "Variance.h"

#include "ByLane.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::kernel {

Variance::Variance(func::FuncOp function) {
  varying.insert_range(function.getArguments());
  // A loop or a buffer carries variance backwards, to ops already visited.
  for (size_t known = 0;
       std::exchange(known, varying.size()) != varying.size();)
    function.walk([&](Operation *op) { visit(op); });
}

bool Variance::diverges(Operation *op) const {
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return varies(branch.getCondition());
  if (auto counted = dyn_cast<scf::ForOp>(op))
    return anyVaries(
        {counted.getLowerBound(), counted.getUpperBound(), counted.getStep()});
  auto loop = dyn_cast<scf::WhileOp>(op);
  return loop && varies(loop.getConditionOp().getCondition());
}

bool Variance::needsMask(Operation *store, Value buffer) const {
  for (Region *region = store->getParentRegion();
       region != buffer.getParentRegion(); region = region->getParentRegion())
    if (diverges(region->getParentOp()))
      return true;
  return false;
}

void Variance::flow(ValueRange from, ValueRange to) {
  for (const auto [source, target] : llvm::zip(from, to))
    if (varies(source))
      varying.insert(target);
}

void Variance::visit(Operation *op) {
  if (auto store = dyn_cast<memref::StoreOp>(op)) {
    if (anyVaries(op->getOperands()) || needsMask(op, store.getMemRef()))
      varying.insert(store.getMemRef());
  } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
    for (Region *region : branch.getRegions())
      if (!region->empty())
        flow(region->front().back().getOperands(), op->getResults());
  } else if (auto counted = dyn_cast<scf::ForOp>(op)) {
    flow(counted.getInitArgs(), counted.getRegionIterArgs());
    flow(counted.getYieldedValues(), counted.getRegionIterArgs());
    flow(counted.getRegionIterArgs(), op->getResults());
  } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    // Inside, a counter stays the same for all lanes that still run.
    flow(loop.getInits(), loop.getBeforeArguments());
    flow(loop.getYieldOp().getOperands(), loop.getBeforeArguments());
    flow(loop.getConditionOp().getArgs(), loop.getAfterArguments());
    flow(loop.getConditionOp().getArgs(), op->getResults());
  } else if (anyVaries(op->getOperands())) {
    varying.insert_range(op->getResults());
  }
  if (diverges(op) || needsScalars(op, *this))
    varying.insert_range(op->getResults());
}

} // namespace mlir::kernel
