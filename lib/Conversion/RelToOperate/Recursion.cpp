#include "Translator.h"

namespace mlir::operate {

using sql::ColumnAttr;

/// The rows after which a limit above needs no more. An endless recursion under
/// a LIMIT is a common way to count.
static std::optional<uint64_t> enoughRows(Operation *op) {
  while (op->hasOneUse()) {
    op = *op->user_begin();
    if (auto limit = dyn_cast<rel::LimitOp>(op); limit && limit.getLimit())
      return std::min<uint64_t>(*limit.getLimit() + limit.getOffset(),
                                INT64_MAX);
    if (!isa<rel::MapOp, rel::ReferenceOp>(op))
      break;
  }
  return std::nullopt;
}

/// Moves the steps that give the same in every round out of the loop.
static void hoistInvariants(IterateOp loop) {
  Block &round = loop.getRound().front();
  DenseSet<Value> varying{round.getArgument(0), round.back().getOperand(0)};
  DenseSet<Operation *> staying;
  const auto stays = [&](Operation &step) {
    const auto varies = [&](Value state) { return varying.contains(state); };
    return llvm::any_of(step.getResults(), varies) ||
           step.walk([&](Operation *op) {
                 return llvm::any_of(op->getOperands(), varies)
                            ? WalkResult::interrupt()
                            : WalkResult::advance();
               })
               .wasInterrupted();
  };
  for (size_t known = SIZE_MAX;
       std::exchange(known, staying.size()) != staying.size();) {
    for (Operation &step : round) {
      if (!stays(step) || !staying.insert(&step).second)
        continue;
      varying.insert_range(step.getResults());
      // What a round changes, the next must make anew.
      step.walk([&](RunOp run) {
        if (run.getContinued())
          varying.insert(run.getContinued());
        for (const Value input : run.getInputs())
          if (schemaOf(input.getType()).getFlagged())
            varying.insert(input);
      });
    }
  }
  for (Operation &step : llvm::make_early_inc_range(round))
    if (!staying.contains(&step))
      step.moveBefore(loop);
}

Value PlanBuilder::iterate(Value seed, bool distinct,
                           std::optional<uint64_t> enough,
                           function_ref<Value(Value working)> round) {
  auto loop = IterateOp::create(schedule, seed.getLoc(), seed.getType(), seed,
                                distinct, IntegerAttr());
  loop.setEnough(enough);
  {
    const OpBuilder::InsertionGuard guard(schedule);
    Block *block = schedule.createBlock(&loop.getRound(), {}, seed.getType(),
                                        seed.getLoc());
    const Value next = round(block->getArgument(0));
    NextOp::create(schedule, seed.getLoc(), next);
  }
  hoistInvariants(loop);
  return loop;
}

Stream Translator::translateOp(rel::RecursiveOp op, Needed) {
  const sql::ColumnSet all(llvm::from_range, op.getColumns());
  const auto fill = [&](Value input, ArrayRef<ColumnAttr> sources) {
    return fillBuffer(rename(translate(input, {llvm::from_range, sources}),
                             op.getLoc(), sources, op.getColumns(), all),
                      op, op.getColumns());
  };
  const Value rows =
      plan.iterate(fill(op.getSeed(), op.getSources()[0]), op.getDistinct(),
                   enoughRows(op), [&](Value lastRound) {
                     working[op.getNameAttr()] = lastRound;
                     return fill(op.getStep(), op.getSources()[1]);
                   });
  return readState<BufferSinkOp>(rows, op.getLoc(), estimateRows(op));
}

Stream Translator::translateOp(rel::WorkingOp op, Needed needed) {
  const Value rows = working.at(op.getNameAttr());
  const auto sources = llvm::map_to_vector(schemaOf(rows.getType()).getValues(),
                                           std::mem_fn(&SlotAttr::getColumn));
  // Few rows in each of many rounds are still worth good code.
  constexpr double kHotRows = 1e6;
  return rename(readState<BufferSinkOp>(rows, op.getLoc(), kHotRows),
                op.getLoc(), sources, op.getColumns(), needed);
}

bool Translator::variesByRound(Value relation) {
  Operation *op = relation.getDefiningOp();
  if (working.empty() || isa<rel::WorkingOp, rel::RecursiveOp>(op))
    return isa<rel::WorkingOp>(op);
  if (const auto found = varies.find(relation); found != varies.end())
    return found->second;
  const bool result = llvm::any_of(
      op->getOperands(), [&](Value input) { return variesByRound(input); });
  return varies[relation] = result;
}

} // namespace mlir::operate
