#include "PlanAssembler.h"

#include "BufferOptions.h"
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

class PlanAssembler {
public:
  PlanAssembler(PlanOp source, mlir::SymbolTable &functions,
                const TableSet &tables, ArrayRef<PipelineCode> code)
      : source(source), functions(functions), tables(tables), remaining(code) {}

  Plan assemble() {
    plan.resources = {std::make_shared<TableSet>(tables), strings};
    plan.steps = describeSteps(*source.getBody());
    plan.resultState = states.at(source.getResultOp().getRows());
    return std::move(plan);
  }

private:
  std::vector<Plan::Step> describeSteps(mlir::Block &block) {
    std::vector<Plan::Step> steps;
    for (mlir::Operation &op : block.without_terminator()) {
      if (auto run = llvm::dyn_cast<RunOp>(op))
        steps.emplace_back(describeRun(run, remaining.consume_front()));
      else
        steps.emplace_back(describeRecursion(llvm::cast<IterateOp>(op)));
    }
    return steps;
  }

  size_t addState(mlir::Value state, Plan::StateKind kind) {
    plan.states.push_back(std::move(kind));
    return states[state] = plan.states.size() - 1;
  }

  Plan::Recursion describeRecursion(IterateOp loop) {
    Plan::Recursion recursion{.seed = states.at(loop.getSeed()),
                              .distinct = loop.getDistinct(),
                              .enoughRows =
                                  loop.getEnough().value_or(UINT64_MAX)};
    const Plan::StateKind rows = plan.states[recursion.seed];
    mlir::Block &round = loop.getRound().front();
    recursion.working = addState(round.getArgument(0), rows);
    recursion.round = describeSteps(round);
    recursion.next = states.at(round.back().getOperand(0));
    recursion.output = addState(loop, rows);
    loop.walk([&](mlir::Operation *op) {
      for (const mlir::Value input : op->getOperands())
        if (states.at(input) < recursion.working)
          recursion.inputs.push_back(states.at(input));
    });
    return recursion;
  }

  Plan::Pipeline describeRun(RunOp run, const PipelineCode &code) {
    // It has been lowered, so it parses.
    const Pipeline pipeline = *Pipeline::parse(
        functions.lookup<mlir::func::FuncOp>(run.getPipeline()));
    Plan::Pipeline step{.function = code.function,
                        .errors = code.bindings.errors};
    plan.resources.push_back(code.owner);
    for (const mlir::Value input : run.getInputs())
      step.inputs.push_back(states.at(input));
    step.source = describeSource(pipeline, step.inputs);
    for (const auto &operand : code.bindings.operands)
      step.operands.push_back(
          std::visit([&](auto what) { return datumOf(what); }, operand));

    if (const mlir::Value continued = run.getContinued()) {
      step.output = states.at(continued);
      states[run.getResult()] = *step.output;
    } else if (run.getResult()) {
      step.output =
          addState(run.getResult(), describeState(pipeline.init, code));
    }
    return step;
  }

  Datum datumOf(sql::LiteralAttr literal) {
    if (!sql::logicalType(literal.getType()).isString())
      return literal.getDatum();
    return Datum::of(StringView(strings->emplace_back(literal.getBytes())));
  }

  Datum datumOf(sql::ParameterOp op) { return datumOf(op.getValue()); }

  static Datum datumOf(LogicalType type) { return Datum::of(type); }

  Datum datumOf(const Bindings::Dictionary &dictionary) const {
    const Table &table = *tables.find(dictionary.table.getValue())->second;
    return Datum::of(reinterpret_cast<intptr_t>(
        table.statistics(dictionary.field).dictionary.data()));
  }

  decltype(Plan::Pipeline::source) describeSource(const Pipeline &pipeline,
                                                  ArrayRef<size_t> inputs) {
    if (auto scan = llvm::dyn_cast<ScanInitOp>(pipeline.source)) {
      Plan::TableSource table = describeScan(scan);
      for (const auto [i, join] : llvm::enumerate(scan.getJoins())) {
        const RowLayout::Field key =
            RowLayout(join.getType()).keys[(*scan.getJoinKeys())[i]];
        table.joinKeys.push_back(
            {inputs[pipeline.inputIndex(join)],
             {key.offset, key.type},
             static_cast<size_t>((*scan.getJoinFields())[i])});
      }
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
    if (auto window = llvm::dyn_cast<WindowInitOp>(init))
      return describeWindow(window);

    const mlir::Type state = init->getResult(0).getType();
    const size_t rowSize = RowLayout(state).size;
    if (llvm::isa<HashJoinInitOp>(init))
      return Plan::Join{rowSize, schemaOf(state).hasExactKey(),
                        schemaOf(state).getRanks() != nullptr};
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
  mlir::SymbolTable &functions;
  const TableSet &tables;
  /// The code of the runs that are still to come.
  ArrayRef<PipelineCode> remaining;
  /// The bytes of literals, which must outlive the IR.
  std::shared_ptr<std::deque<std::string>> strings =
      std::make_shared<std::deque<std::string>>();
  Plan plan;
  llvm::DenseMap<mlir::Value, size_t> states;
};

} // namespace

Plan assemblePlan(PlanOp plan, mlir::SymbolTable &functions,
                  const TableSet &tables, ArrayRef<PipelineCode> code) {
  return PlanAssembler(plan, functions, tables, code).assemble();
}

} // namespace plait::engine
