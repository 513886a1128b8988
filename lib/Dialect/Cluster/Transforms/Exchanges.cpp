#include "Exchanges.h"

#include "plait/Dialect/Rel/Analysis/Cardinality.h"
#include "plait/Dialect/Rel/Transforms/Passes.h"

namespace mlir::cluster {

using sql::ColumnAttr;
using sql::ColumnSet;

bool Placed::keepsTogether(ArrayRef<ColumnAttr> keys) const {
  const auto isKey = [&](ColumnAttr c) { return llvm::is_contained(keys, c); };
  return !isSpread() ||
         (!hashedBy.empty() && llvm::all_of(hashedBy, [&](const auto &equal) {
           return llvm::any_of(equal, isKey);
         }));
}

double rowsOf(Value relation) {
  Operation *op = relation.getDefiningOp();
  if (const auto rows = op->getAttrOfType<IntegerAttr>(rel::kRowsAttrName))
    return static_cast<double>(rows.getInt());
  if (auto scan = dyn_cast<rel::ScanOp>(op))
    return static_cast<double>(scan.getRows());
  return op->getNumOperands() > 0 ? rowsOf(op->getOperand(0)) : 1;
}

void setRows(Value relation, double rows) {
  relation.getDefiningOp()->setDiscardableAttr(
      rel::kRowsAttrName,
      Builder(relation.getContext())
          .getI64IntegerAttr(static_cast<int64_t>(rel::clampRows(rows))));
}

static void markSplit(rel::ScanOp scan) {
  scan->setDiscardableAttr(kSplitAttrName, UnitAttr::get(scan.getContext()));
}

Exchanges::Exchanges(rel::QueryOp query, rel::PlanEditor &plan, int64_t workers)
    : query(query), plan(plan), workers(workers) {
  for (rel::ScanOp scan : query.getOps<rel::ScanOp>())
    pieces[scan.getTable()] = 0;
  for (FilesOp files : query->getBlock()->getOps<FilesOp>())
    pieces[files.getTable()] =
        std::clamp<int64_t>(files.getPieces(), 1, workers);
  // Both must see the query while it is whole.
  facts.of(plan.output().getInput());
  plan.newColumn("row", plait::TypeId::Boolean);
}

Placed Exchanges::scan(rel::ScanOp scan, bool maySplit) {
  const int64_t most = pieces.lookup(scan.getTable());
  if (most == 0)
    return {scan, Site::Client};
  if (workers == 1)
    return {scan, Site::Worker, {}, "there is no other"};
  if (most == 1)
    return {scan, Site::Worker, {}, "its files are in one piece"};
  if (!maySplit)
    return {scan, Site::Worker, {}, "a limit stops its scan"};
  markSplit(scan);
  return {scan, Site::Spread};
}

Placed Exchanges::gather(Placed from, const ColumnSet &needed,
                         StringRef reason) {
  if (!from.isSpread())
    return from;
  from = send(from, needed);
  from.reason = reason;
  return from;
}

Placed Exchanges::broadcast(const Placed &from, const ColumnSet &needed) {
  // These cost little, and give the same rows each time that they run.
  const bool repeats =
      (from.site == Site::Anywhere || from.site == Site::Worker) &&
      llvm::all_of(
          rel::operatorsOf(from.rows),
          llvm::IsaPred<rel::ScanOp, rel::ValuesOp, rel::FilterOp, rel::MapOp>);
  return repeats ? from : send(from, needed);
}

Placed Exchanges::spread(const Placed &from, const ColumnSet &needed) {
  return from.isSpread() ? from : read(cut(from, needed), /*split=*/true);
}

Placed Exchanges::hash(const Placed &from, ColumnSet needed,
                       ArrayRef<ColumnAttr> keys) {
  needed.insert_range(keys);
  Placed hashed = read(cut(from, needed, keys), /*split=*/true);
  for (const ColumnAttr key : keys)
    hashed.hashedBy.push_back({key});
  return hashed;
}

Placed Exchanges::send(const Placed &from, const ColumnSet &needed) {
  return read(cut(from, needed), /*split=*/false);
}

FragmentOp Exchanges::cut(const Placed &from, const ColumnSet &needed,
                          ArrayRef<ColumnAttr> keys) {
  Value rows = from.rows;
  const Location loc = rows.getLoc();
  ColumnSet columns = rel::columnsOf(rows);
  columns.remove_if([&](ColumnAttr c) { return !needed.contains(c); });
  // Arrow data without columns does not keep its count of rows.
  if (columns.empty()) {
    columns.insert(plan.newColumn("row", plait::TypeId::Boolean));
    rows = plan.map(rows, {{columns.front(), plan.pool.constant(loc, true)}});
  }
  const SmallVector<Operation *> operators = rel::operatorsOf(rows);

  OpBuilder builder(query);
  auto fragment =
      FragmentOp::create(builder, loc, newName(), countParts(operators),
                         /*client=*/from.site <= Site::Client,
                         keys.empty() ? sql::ColumnsAttr() : plan.list(keys),
                         keys.empty() ? 1 : workers,
                         from.site == Site::Worker && !from.reason.empty()
                             ? builder.getStringAttr(from.reason)
                             : StringAttr());
  pieces[fragment.getTable()] = keys.empty() ? fragment.getParts() : workers;
  builder.createBlock(&fragment.getBodyRegion());
  builder.createBlock(&rel::QueryOp::create(builder, loc).getBodyRegion());
  const auto names = llvm::map_to_vector(
      columns, [](ColumnAttr column) { return column.getName().getValue(); });
  auto output = rel::OutputOp::create(builder, loc, rows,
                                      plan.list(columns.getArrayRef()),
                                      builder.getStrArrayAttr(names));
  for (Operation *op : operators) {
    setRows(op->getResult(0), rowsOf(op->getResult(0)));
    op->moveBefore(output);
  }
  return fragment;
}

Placed Exchanges::read(FragmentOp fragment, bool split) {
  const ArrayRef<ColumnAttr> all = fragment.getQuery().getOutput().getColumns();
  return read(fragment, all, all, split);
}

Placed Exchanges::read(FragmentOp fragment, ArrayRef<ColumnAttr> sources,
                       ArrayRef<ColumnAttr> columns, bool split) {
  OpBuilder &builder = plan.builder;
  rel::OutputOp output = fragment.getQuery().getOutput();
  const ArrayRef<ColumnAttr> sent = output.getColumns();
  const sql::ColumnFacts &known = facts.of(output.getInput()).columns;
  SmallVector<rel::FieldAttr> fields;
  for (const auto [source, column] : llvm::zip(sources, columns))
    fields.push_back(builder.getAttr<rel::FieldAttr>(
        column, static_cast<unsigned>(llvm::find(sent, source) - sent.begin()),
        builder.getAttr<sql::FactsAttr>(known.at(source), column.getType()),
        uint64_t{0}, 0U));
  auto scan = rel::ScanOp::create(
      builder, fragment.getLoc(), output.getInput().getType(),
      fragment.getTable(), builder.getAttr<rel::FieldsAttr>(fields),
      static_cast<uint64_t>(rowsOf(output.getInput())));
  setRows(scan, rowsOf(output.getInput()));
  if (!split)
    return {scan, fragment.getClient() ? Site::Anywhere : Site::Worker};
  markSplit(scan);
  return {scan, Site::Spread};
}

int64_t Exchanges::countParts(ArrayRef<Operation *> operators) const {
  int64_t parts = 1;
  for (Operation *op : operators)
    if (auto scan = dyn_cast<rel::ScanOp>(op); scan && isSplit(scan))
      parts = std::max(parts, pieces.lookup(scan.getTable()));
  return parts;
}

std::string Exchanges::newName() {
  for (;;)
    if (std::string name = "fragment " + std::to_string(++count);
        !pieces.contains(name))
      return name;
}

} // namespace mlir::cluster
