#include "plait/Dialect/Operate/IR/Pipeline.h"
#include "plait/Dialect/Operate/Transforms/Passes.h"
#include "plait/Dialect/Sql/Analysis/ScanFilters.h"

namespace mlir::operate {

#define GEN_PASS_DEF_PUSHFILTERSINTOSCANS
#include "plait/Dialect/Operate/Transforms/Passes.h.inc"

namespace {

using Fields = DenseMap<sql::ColumnAttr, FieldAttr>;

/// Moves what it can of `filter` into the scan, and updates `fields` with what
/// the scan then rules out. Testing a condition earlier is safe, since the ones
/// that move never raise.
void pushConditions(FilterOp filter, ScanInitOp scan, Fields &fields) {
  SmallVector<Value> moved;
  SmallVector<Value> left;
  llvm::SetVector<FieldAttr> tested;
  const Fields stored = fields;
  for (const Value condition : sql::yielded(filter.getConditions())) {
    const std::optional<sql::ColumnFilter> test =
        sql::matchScanFilter(condition);
    const FieldAttr field = test ? stored.lookup(test->column) : FieldAttr();
    (field ? moved : left).push_back(condition);
    if (!field)
      continue;
    tested.insert(field);
    sql::Facts facts = field.getSlot().facts();
    facts.nullable &= std::holds_alternative<plait::NullFilter>(test->test);
    fields[test->column] =
        FieldAttr::get(scan.getContext(), SlotAttr::get(test->column, facts),
                       field.getIndex());
  }
  if (moved.empty())
    return;

  scan.setTested(tested.getArrayRef());
  sql::buildExpressions(scan.getFilters(), filter.getLoc(), [&](OpBuilder &b) {
    IRMapping copies;
    return llvm::map_to_vector(moved, [&](Value condition) {
      return sql::cloneExpression(b, condition, copies);
    });
  });
  filter.getConditions().front().back().setOperands(left);
  sql::eraseUnused(filter.getConditions());
}

void pushJoinKeys(ArrayRef<Operation *> chain, ScanInitOp scan,
                  const Fields &fields) {
  SmallVector<int32_t> joinFields;
  SmallVector<int32_t> joinKeys;
  for (Operation *op : chain) {
    auto probe = dyn_cast<HashJoinProbeOp>(op);
    if (!probe)
      continue;
    const SchemaAttr schema = probe.getState().getType().getSchema();
    const bool dropsRows = llvm::is_contained(
        {ProbeKind::Inner, ProbeKind::Semi, ProbeKind::Flag}, probe.getKind());
    for (const auto [index, value] :
         llvm::enumerate(sql::yielded(probe.getKeys()))) {
      const FieldAttr field = fields.lookup(sql::asColumn(value));
      if (!dropsRows || !schema.isSmallIntegerKey(index) || !field ||
          field.getSlot().logicalType().physical() > plait::PhysicalType::Int64)
        continue;
      scan.getJoinsMutable().append(probe.getState());
      joinFields.push_back(static_cast<int32_t>(field.getIndex()));
      joinKeys.push_back(static_cast<int32_t>(index));
    }
    // A row that a later join drops must still flag its partners here.
    if (schema.getFlagged())
      break;
  }
  if (joinFields.empty())
    return;
  scan.setJoinFields(joinFields);
  scan.setJoinKeys(joinKeys);
}

void pushFilters(const Pipeline &pipeline, ScanInitOp scan) {
  const auto delivered =
      llvm::to_vector(scan.getCols().getAsRange<FieldAttr>());
  Fields fields;
  for (const FieldAttr field : delivered)
    fields[field.getSlot().getColumn()] = field;

  auto filter = dyn_cast<FilterOp>(pipeline.chain.front());
  if (filter)
    pushConditions(filter, scan, fields);
  pushJoinKeys(pipeline.chain, scan, fields);

  sql::ColumnSet read;
  for (Operation *op : pipeline.chain)
    collectReadColumns(op, read);
  SmallVector<Attribute> cols;
  for (const FieldAttr field : delivered)
    if (read.contains(field.getSlot().getColumn()))
      cols.push_back(fields[field.getSlot().getColumn()]);
  scan.setColsAttr(ArrayAttr::get(scan.getContext(), cols));

  if (filter && sql::yielded(filter.getConditions()).empty()) {
    filter.replaceAllUsesWith(filter.getBatch());
    filter.erase();
  }
}

struct PushFiltersIntoScans final
    : impl::PushFiltersIntoScansBase<PushFiltersIntoScans> {
  void runOnOperation() override {
    for (func::FuncOp function : getOperation().getOps<func::FuncOp>()) {
      if (function.getOps<ScanInitOp>().empty())
        continue;
      const FailureOr<Pipeline> pipeline = Pipeline::parse(function);
      if (failed(pipeline))
        return signalPassFailure();
      auto scan = dyn_cast<ScanInitOp>(pipeline->source);
      if (scan && !pipeline->chain.empty() && !scan.getTested() &&
          scan.getJoins().empty())
        pushFilters(*pipeline, scan);
    }
  }
};

} // namespace
} // namespace mlir::operate
