#include "Placer.h"
#include "Rel/Transforms/PartialAggregates.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::cluster {
#define GEN_PASS_DEF_CUTFRAGMENTS
#include "plait/Dialect/Cluster/Transforms/Passes.h.inc"

using sql::ColumnAttr;
using sql::ColumnSet;

/// Those that depend on a `rel.working` whose recursion lies above them.
static DenseSet<Operation *> findRounds(ArrayRef<Operation *> operators) {
  DenseMap<Operation *, llvm::SmallSetVector<StringAttr, 1>> open;
  DenseSet<Operation *> found;
  for (Operation *op : operators) {
    llvm::SmallSetVector<StringAttr, 1> names;
    for (const Value input : op->getOperands())
      names.insert_range(open.lookup(input.getDefiningOp()));
    if (auto working = dyn_cast<rel::WorkingOp>(op))
      names.insert(working.getNameAttr());
    if (auto recursive = dyn_cast<rel::RecursiveOp>(op))
      names.remove(recursive.getNameAttr());
    if (!names.empty())
      found.insert(op);
    open[op] = std::move(names);
  }
  return found;
}

/// A copy of a sort or a limit that keeps, of one part, all that it could need.
template <typename Op>
static Value sliceOfPart(Op op, Value part, rel::PlanEditor &plan,
                         int64_t workers) {
  const uint64_t rows =
      std::min<uint64_t>(*op.getLimit() + op.getOffset(), INT64_MAX);
  auto copy = cast<Op>(plan.builder.clone(*op));
  copy.getInputMutable().set(part);
  copy.setLimit(rows);
  copy.setOffset(0);
  setRows(copy,
          std::min(rowsOf(part), (rowsOf(op) + op.getOffset()) * workers));
  return copy;
}

Placer::Placer(rel::QueryOp query, const CutFragmentsOptions &options)
    : options(options), plan(query), errors(plan.operators()),
      exchanges(query, plan, options.workers),
      inRounds(findRounds(plan.operators())) {}

void Placer::run() {
  rel::OutputOp output = plan.output();
  const ColumnSet columns(llvm::from_range, output.getColumns());
  Placed result = place(output.getInput(), {columns});
  if (result.site >= Site::Worker)
    result = exchanges.send(result, columns);
  output.getInputMutable().set(result.rows);
}

Placed Placer::place(Value relation, Demand demand) {
  auto op = relation.getDefiningOp<rel::OperatorInterface>();
  const ColumnSet needed = demand.stops ? demand.columns : ColumnSet();
  op.collectReadColumns(demand.columns);
  if (isa<rel::RecursiveOp>(op) ||
      (inRounds.contains(op) && !isa<rel::ReferenceOp>(op)))
    return placeRound(op, demand);
  const Placed placed =
      llvm::TypeSwitch<Operation *, Placed>(op)
          .Case([&](rel::ScanOp scan) {
            return exchanges.scan(scan, /*maySplit=*/!demand.stops);
          })
          .Case([&](rel::ValuesOp) { return Placed{relation}; })
          .Case<rel::AggregateOp, rel::SortOp, rel::LimitOp, rel::WindowOp,
                rel::UnionOp, rel::ReferenceOp, rel::JoinOp>(
              [&](auto known) { return placeOp(known, demand); })
          .Default([&](Operation *byRow) {
            return stack(byRow, place(byRow->getOperand(0), demand));
          });
  return demand.stops ? exchanges.gather(placed, needed, "a limit stops it")
                      : placed;
}

Placed Placer::stack(Operation *op, Placed input) {
  op->setOperand(0, input.rows);
  input.rows = op->getResult(0);
  return input;
}

Placed Placer::unite(Operation *op, MutableArrayRef<Placed> inputs,
                     const Demand &demand, StringRef reason) {
  Placed result{op->getResult(0)};
  for (Placed &input : inputs) {
    if (input.isSpread())
      result.reason = reason;
    input = exchanges.gather(input, demand.columns, reason);
    result.site = std::max(result.site, input.site);
    if (result.reason.empty())
      result.reason = input.reason;
  }
  for (auto [operand, input] : llvm::zip(op->getOpOperands(), inputs))
    operand.set(input.site == Site::Client && result.site == Site::Worker
                    ? exchanges.send(input, demand.columns).rows
                    : input.rows);
  return result;
}

Placed Placer::group(Placed input, ArrayRef<ColumnAttr> keys,
                     const Demand &demand, StringRef reason) {
  if (input.keepsTogether(keys))
    return input;
  return keys.empty() ? exchanges.gather(input, demand.columns, reason)
                      : exchanges.hash(input, demand.columns, keys);
}

double Placer::bytesOf(Value relation, const ColumnSet &needed) {
  constexpr double kBytesOfEntry = 16;
  constexpr double kBytesOfString = 32;
  double width = kBytesOfEntry;
  for (const ColumnAttr column : rel::columnsOf(relation)) {
    const plait::LogicalType type = column.getType().getLogical();
    if (needed.contains(column))
      width += type.isString() ? kBytesOfString : byteWidth(type.physical());
  }
  return rowsOf(relation) * width;
}

Placed Placer::placeRound(Operation *op, const Demand &demand) {
  constexpr StringLiteral kReason = "a recursion";
  SmallVector<Placed> inputs;
  for (const Value input : op->getOperands()) {
    inputs.push_back(place(input, {demand.columns}));
    if (inputs.back().site == Site::Client)
      inputs.back() = exchanges.send(inputs.back(), demand.columns);
  }
  Placed placed = unite(op, inputs, demand, kReason);
  placed.site = Site::Worker;
  placed.reason = kReason;
  return placed;
}

Placed Placer::placeOp(rel::AggregateOp op, const Demand &demand) {
  const ArrayRef<ColumnAttr> keys = op.getKeys();
  const bool splits =
      llvm::all_of(op.getAggregations(), rel::PartialAggregates::canSplit);
  // Kernels such as `first` follow the order of their rows.
  const Demand below{demand.columns, /*ordered=*/!splits};
  Placed input = place(op.getInput(), below);
  if (!splits || input.keepsTogether(keys))
    return stack(
        op, group(input, keys, below, "an aggregate that has no partial form"));

  rel::PartialAggregates partial;
  for (const rel::AggregationAttr aggregation : op.getAggregations())
    partial.split(aggregation, op.getLoc(), plan);
  const double pieces =
      std::min(rowsOf(input.rows), rowsOf(op) * options.workers);
  input = {plan.aggregate(input.rows, keys, partial.parts), Site::Spread};
  input.rows.setLoc(op.getLoc());
  setRows(input.rows, pieces);
  const ColumnSet sent = rel::columnsOf(input.rows);
  input = keys.empty() || bytesOf(input.rows, sent) <= options.broadcastLimit
              ? exchanges.gather(input, sent, "it combines partial aggregates")
              : exchanges.hash(input, sent, keys);
  const Value received = input.rows;
  input.rows = partial.finish(received, keys, plan);
  for (Value added = input.rows; added != received;
       added = added.getDefiningOp()->getOperand(0)) {
    added.setLoc(op.getLoc());
    setRows(added, rowsOf(op));
  }
  return input;
}

Placed Placer::placeOp(rel::SortOp op, const Demand &demand) {
  // Ties keep their order.
  Placed input = place(op.getInput(), {demand.columns});
  if (!input.isSpread() || !op.getLimit())
    return stack(
        op, exchanges.gather(input, demand.columns, "a sort needs all rows"));
  input.rows = sliceOfPart(op, input.rows, plan, options.workers);
  return stack(op, exchanges.gather(input, demand.columns,
                                    "it merges the first rows of each part"));
}

/// Whether the rows that stream out of `relation` may raise an error.
static bool streamMayRaise(Value relation, const rel::ErrorAnalysis &errors) {
  Operation *op = relation.getDefiningOp();
  if (isa<rel::AggregateOp, rel::SortOp, rel::WindowOp>(op) ||
      !relation.hasOneUse())
    return false;
  return errors.mayRaise(*op) ||
         llvm::any_of(op->getOperands(), [&](Value input) {
           return streamMayRaise(input, errors);
         });
}

bool Placer::mustStop(Value relation) const {
  Operation *source = relation.getDefiningOp();
  while (isa<rel::MapOp, rel::ExpandOp, rel::DrawOp>(source))
    source = source->getOperand(0).getDefiningOp();
  return isa<rel::ScanOp, rel::UnionOp>(source) ||
         streamMayRaise(relation, errors);
}

Placed Placer::placeOp(rel::LimitOp op, const Demand &demand) {
  Placed input = place(
      op.getInput(),
      {.columns = demand.columns,
       .stops = demand.stops || (op.getLimit() && mustStop(op.getInput()))});
  if (input.isSpread() && op.getLimit())
    input.rows = sliceOfPart(op, input.rows, plan, options.workers);
  return stack(op, exchanges.gather(input, demand.columns,
                                    "it counts the rows of all parts"));
}

Placed Placer::placeOp(rel::WindowOp op, const Demand &demand) {
  return stack(op,
               group(place(op.getInput(), {demand.columns}), op.getPartition(),
                     demand, "a window without partitions"));
}

Placed Placer::placeOp(rel::UnionOp op, const Demand &demand) {
  SmallVector<Placed> inputs;
  for (const Value input : op.getInputs())
    inputs.push_back(place(input, demand));
  if (demand.ordered || llvm::none_of(inputs, std::mem_fn(&Placed::isSpread)))
    return unite(op, inputs, demand, "it keeps the order of a union");
  for (auto [operand, input] : llvm::zip(op->getOpOperands(), inputs))
    operand.set(exchanges.spread(input, demand.columns).rows);
  return {op, Site::Spread};
}

Placed Placer::placeOp(rel::ReferenceOp op, const Demand &demand) {
  const Value input = op.getInput();
  if (!shared.contains(input) && input.hasOneUse()) {
    Placed placed = stack(op, place(input, demand));
    placed.hashedBy.clear();
    return placed;
  }
  if (!shared.contains(input)) {
    Demand all;
    for (Operation *user : input.getUsers())
      cast<rel::ReferenceOp>(user).collectReadColumns(all.columns);
    const Placed placed = place(input, all);
    shared[input] = {placed, inRounds.contains(op)
                                 ? FragmentOp()
                                 : exchanges.cut(placed, all.columns)};
  }
  const auto &[source, fragment] = shared[input];
  if (!fragment)
    return stack(op, source);

  Placed placed = exchanges.read(fragment, op.getSources(), op.getColumns(),
                                 source.isSpread() && !demand.stops);
  placed.reason = "it reads a shared relation whole";
  if (!placed.isSpread())
    return placed;
  for (const auto &equal : source.hashedBy) {
    auto &renamed = placed.hashedBy.emplace_back();
    for (const auto [from, to] : llvm::zip(op.getSources(), op.getColumns()))
      if (llvm::is_contained(equal, from))
        renamed.push_back(to);
  }
  return placed;
}

namespace {

struct CutFragments final : impl::CutFragmentsBase<CutFragments> {
  using CutFragmentsBase::CutFragmentsBase;

  void runOnOperation() override {
    auto queries = getOperation().getOps<rel::QueryOp>();
    if (!llvm::hasSingleElement(queries) || workers < 1) {
      getOperation().emitOpError()
          << "must hold exactly one rel.query, for one worker or more";
      return signalPassFailure();
    }
    rel::QueryOp query = *queries.begin();
    for (rel::JoinOp join : query.getOps<rel::JoinOp>())
      if (join.getLateral()) {
        join.emitOpError() << "is lateral, and must first be unnested";
        return signalPassFailure();
      }
    llvm::StringSet<> files;
    for (FilesOp op : getOperation().getOps<FilesOp>())
      files.insert(op.getTable());
    if (llvm::any_of(query.getOps<rel::ScanOp>(), [&](rel::ScanOp scan) {
          return files.contains(scan.getTable());
        }))
      Placer(query, {workers, broadcastLimit}).run();
  }
};

} // namespace
} // namespace mlir::cluster
