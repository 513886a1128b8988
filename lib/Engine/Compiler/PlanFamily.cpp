#include "PlanFamily.h"

#include "plait/Dialect/Sql/IR/Expressions.h"

namespace plait::engine {

namespace sql = mlir::sql;
using frontend::BoundQuery;
using mlir::Operation;

/// Passes rely on knowing NULLs and truth values, and a generic function's type
/// may depend on an argument's value.
static bool mayVary(sql::ConstantOp constant) {
  const LogicalType type = constant.getType().getLogical();
  return !constant.getValue().getNull() && type.id != TypeId::Boolean &&
         !type.isNested() &&
         llvm::none_of(constant->getUsers(), [](Operation *user) {
           auto call = llvm::dyn_cast<sql::CallOp>(user);
           return call && call.getFunction()->generic;
         });
}

// Names, attributes and types are unique in their context, so an address stands
// for each.
QueryShape::QueryShape(const BoundQuery &query) {
  const auto add = [&](const void *address) {
    words.push_back(reinterpret_cast<uintptr_t>(address));
  };
  for (const auto &[name, table] : query.tables)
    add(table.get());

  llvm::DenseMap<const void *, size_t> numbers;
  const auto addNumber = [&](const void *valueOrBlock) {
    words.push_back(
        numbers.try_emplace(valueOrBlock, numbers.size()).first->second);
  };
  const auto addValues = [&](mlir::ValueRange values) {
    words.push_back(values.size());
    for (const mlir::Value value : values) {
      addNumber(value.getAsOpaquePointer());
      add(value.getType().getAsOpaquePointer());
    }
  };
  query.module.get().walk([&](Operation *op) {
    add(op->getName().getAsOpaquePointer());
    addNumber(op->getBlock());
    addValues(op->getOperands());
    addValues(op->getResults());
    for (const mlir::Block *successor : op->getSuccessors())
      addNumber(successor);
    for (mlir::Region &region : op->getRegions()) {
      words.push_back(region.getBlocks().size());
      for (mlir::Block &block : region) {
        addNumber(&block);
        addValues(block.getArguments());
      }
    }
    auto constant = llvm::dyn_cast<sql::ConstantOp>(op);
    const bool isVariable = constant && mayVary(constant);
    add(isVariable ? nullptr : op->getAttrDictionary().getAsOpaquePointer());
    // Equal constants share the place of the first, and none raises an error.
    add(constant ? nullptr : op->getLoc().getAsOpaquePointer());
    if (isVariable)
      constants.push_back(constant);
  });
}

static bool isComparedWithColumn(sql::ConstantOp constant) {
  return llvm::all_of(constant->getUsers(), [](Operation *user) {
    auto compare = llvm::dyn_cast<sql::CompareOp>(user);
    return compare && sql::asColumn(compare.getLhs());
  });
}

/// Values decide the order of joins and the width of arithmetic, which on many
/// rows matter more than compiling. A scan tests parameters as it does
/// literals.
static bool paysToGeneralize(const BoundQuery &query, const QueryShape &shape,
                             const llvm::BitVector &varying) {
  constexpr double kFewRows = 200'000;
  double rows = 0;
  for (const auto &[name, table] : query.tables)
    rows += table->estimateRows();
  return rows <= kFewRows ||
         (query.tables.size() == 1 &&
          llvm::all_of(varying.set_bits(), [&](unsigned index) {
            return isComparedWithColumn(shape.constants[index]);
          }));
}

llvm::BitVector PlanFamily::differences(const QueryShape &shape) const {
  llvm::BitVector differing(values.size());
  for (const auto [index, value] : llvm::enumerate(values))
    differing[index] =
        sql::ConstantOp(shape.constants[index]).getValue() != value;
  return differing;
}

std::optional<runtime::Plan> PlanFamily::planFor(const QueryShape &shape) {
  if (!compiled || shape.words != words || differences(shape).reset(open).any())
    return std::nullopt;
  for (sql::ParameterOp parameter : parameters)
    parameter.setValueAttr(
        sql::ConstantOp(shape.constants[parameter.getIndex()]).getValue());
  return assemblePlan(compiled, code);
}

void PlanFamily::generalize(BoundQuery &query, const QueryShape &shape) {
  llvm::BitVector varying(shape.constants.size());
  if (shape.words == words)
    (varying |= open) |= differences(shape);
  if (!paysToGeneralize(query, shape, varying))
    varying.reset();

  *this = {};
  words = shape.words;
  open = varying;
  for (sql::ConstantOp constant : shape.constants) {
    const auto index = static_cast<uint32_t>(values.size());
    values.push_back(constant.getValue());
    if (!open[index])
      continue;
    mlir::OpBuilder builder(constant);
    constant->replaceAllUsesWith(
        sql::ParameterOp::create(builder, constant.getLoc(), constant.getType(),
                                 index, constant.getValue()));
    constant.erase();
  }
}

void PlanFamily::keep(std::shared_ptr<KeptQuery> query,
                      std::vector<PipelineCode> newCode) {
  compiled = std::move(query);
  code = std::move(newCode);
  compiled->query.module->walk(
      [&](sql::ParameterOp op) { parameters.push_back(op); });
}

} // namespace plait::engine
