#include "PlanAssembler.h"

#include "plait/Dialect/Operate/IR/RowLayout.h"
#include "plait/Dialect/Sql/Analysis/ScanFilters.h"

#include <deque>

namespace plait::engine {
namespace {

using namespace mlir::operate;
using llvm::ArrayRef;
using mlir::operate::FieldAttr;
using runtime::Plan;
namespace sql = mlir::sql;

runtime::Formats formatsOf(ArrayRef<SlotAttr> slots) {
  runtime::Formats formats;
  for (const SlotAttr slot : slots)
    formats.push_back({slot.logicalType().physical(), slot.facts().nullable});
  return formats;
}

runtime::BufferOptions describeBuffer(BufferInitOp init) {
  const ArrayRef<SlotAttr> slots = init.getType().getSchema().getValues();
  runtime::BufferOptions options{.formats = formatsOf(slots),
                                 .limit = init.getLimit(),
                                 .offset = init.getOffset(),
                                 .per = init.getPer()};
  for (const OrderAttr key : init.getOrder().value_or(ArrayRef<OrderAttr>())) {
    const auto *slot = llvm::find_if(
        slots, [&](SlotAttr s) { return s.getColumn() == key.getColumn(); });
    options.order.push_back({static_cast<size_t>(slot - slots.begin()),
                             key.getDescending(), key.getNullsFirst()});
  }
  return options;
}

class PlanAssembler {
public:
  PlanAssembler(PlanOp source, const TableSet &tables)
      : source(source), tables(tables) {
    plan.resources = {std::make_shared<TableSet>(tables), strings};
  }

  void add(RunOp run, const Pipeline &pipeline, const PipelineCode &code) {
    Plan::Pipeline step{.function = code.function,
                        .errors = code.bindings.errors};
    plan.resources.push_back(code.owner);
    for (const mlir::Value input : run.getInputs())
      step.inputs.push_back(states.at(input));
    step.source = describeSource(pipeline, step.inputs);
    for (const auto &operand : code.bindings.operands)
      step.operands.push_back(
          std::visit([&](auto what) { return datumOf(what); }, operand));

    if (run.getContinued()) {
      step.output = states.at(run.getContinued());
    } else if (run.getResult()) {
      step.output = plan.states.size();
      plan.states.push_back(describeState(pipeline.init, code));
    }
    if (step.output)
      states[run.getResult()] = *step.output;
    plan.pipelines.push_back(std::move(step));
  }

  Plan finish() {
    plan.resultState = states.at(source.getResultOp().getRows());
    return std::move(plan);
  }

private:
  Datum datumOf(sql::LiteralAttr literal) {
    if (!sql::logicalType(literal.getType()).isString())
      return literal.getDatum();
    return Datum::of(StringView(strings->emplace_back(literal.getBytes())));
  }

  static Datum datumOf(LogicalType type) { return Datum::of(type); }

  Datum datumOf(const Bindings::Dictionary &dictionary) const {
    const Table &table = *tables.find(dictionary.table.getValue())->second;
    return Datum::of(table.statistics(dictionary.field).dictionary.data());
  }

  decltype(Plan::Pipeline::source) describeSource(const Pipeline &pipeline,
                                                  ArrayRef<size_t> inputs) {
    if (auto scan = llvm::dyn_cast<ScanInitOp>(pipeline.source)) {
      Plan::TableSource table = describeScan(scan);
      for (const auto [join, field] : llvm::zip(
               scan.getJoins(), scan.getJoinFields().value_or(ArrayRef<int>())))
        table.joinKeys.push_back(
            {inputs[pipeline.inputIndex(join)], static_cast<size_t>(field)});
      return table;
    }
    if (auto values = llvm::dyn_cast<ValuesInitOp>(pipeline.source))
      return describeValues(values);
    return Plan::StateSource{
        inputs[pipeline.inputIndex(pipeline.source->getOperand(0))]};
  }

  Plan::TableSource describeScan(ScanInitOp scan) const {
    Plan::TableSource table{.table = tables.find(scan.getTable())->second};
    for (const FieldAttr field : scan.getCols().getAsRange<FieldAttr>())
      table.request.columns.push_back({field.getIndex(),
                                       field.getSlot().narrowestType(),
                                       field.getSlot().facts().nullable});
    if (!scan.getTested())
      return table;
    llvm::DenseMap<sql::ColumnAttr, size_t> indices;
    for (const FieldAttr field : scan.getTestedAttr())
      indices[field.getSlot().getColumn()] = field.getIndex();
    for (const mlir::Value condition : sql::yielded(scan.getFilters()))
      if (auto filter = sql::matchScanFilter(condition))
        table.request.filters.push_back(
            {indices.at(filter->column), std::move(filter->test)});
    return table;
  }

  Plan::LiteralSource describeValues(ValuesInitOp values) {
    Plan::LiteralSource literals{.formats = formatsOf(values.getColumns())};
    for (const sql::LiteralsAttr row : values.getRows()) {
      auto &datums = literals.rows.emplace_back();
      for (const sql::LiteralAttr literal : row)
        datums.push_back(literal.getNull() ? std::nullopt
                                           : std::optional(datumOf(literal)));
    }
    return literals;
  }

  /// `init` is null where the pipeline returns a batch.
  Plan::StateKind describeState(mlir::Operation *init,
                                const PipelineCode &code) {
    if (!init)
      return runtime::BufferOptions{
          formatsOf(source.getResultOp().getColumns())};
    if (auto buffer = llvm::dyn_cast<BufferInitOp>(init))
      return describeBuffer(buffer);

    const mlir::Type state = init->getResult(0).getType();
    const size_t rowSize = RowLayout(state).size;
    if (llvm::isa<HashJoinInitOp>(init))
      return Plan::Join{rowSize, schemaOf(state).hasExactKey()};
    const runtime::GroupRows rows{rowSize, code.merge, code.bindings.errors};
    auto groups = llvm::dyn_cast<GroupAggregateInitOp>(init);
    if (!groups)
      return Plan::PlainGroup{rows};
    if (!groups.getDense())
      return Plan::HashGroups{rows};
    return Plan::DenseGroups{
        rows, static_cast<size_t>(schemaOf(state).keyCombinations())};
  }

  PlanOp source;
  const TableSet &tables;
  /// The bytes of literals, which must outlive the IR.
  std::shared_ptr<std::deque<std::string>> strings =
      std::make_shared<std::deque<std::string>>();
  Plan plan;
  llvm::DenseMap<mlir::Value, size_t> states;
};

} // namespace

Plan assemblePlan(PlanOp plan, mlir::SymbolTable &functions,
                  const TableSet &tables, ArrayRef<PipelineCode> code) {
  PlanAssembler assembler(plan, tables);
  for (auto [run, compiled] : llvm::zip(plan.getOps<RunOp>(), code))
    if (const auto pipeline = Pipeline::parse(
            functions.lookup<mlir::func::FuncOp>(run.getPipeline()));
        mlir::succeeded(pipeline))
      assembler.add(run, *pipeline, compiled);
  return assembler.finish();
}

} // namespace plait::engine
