#include "PlanEditor.h"
#include "plait/Dialect/Rel/Transforms/Passes.h"

namespace mlir::rel {
#define GEN_PASS_DEF_REMOVERENAMES
#include "plait/Dialect/Rel/Transforms/Passes.h.inc"

namespace {

using sql::ColumnAttr;

class RenameRemover {
public:
  explicit RenameRemover(QueryOp query) : plan(query) {}

  void run() {
    const SmallVector<Operation *> operators = plan.operators();
    DenseMap<Operation *, unsigned> references;
    for (Operation *op : operators)
      if (auto reference = dyn_cast<ReferenceOp>(op))
        ++references[reference.getInput().getDefiningOp()];
    SmallPtrSet<Operation *, 8> onlyReferences;
    for (Operation *op : operators)
      if (isa<ReferenceOp>(op) &&
          references[op->getOperand(0).getDefiningOp()] == 1)
        onlyReferences.insert(op);

    // Each op comes after the definitions of all that it reads.
    for (Operation *op : operators) {
      renameColumns(op, renaming);
      if (onlyReferences.contains(op))
        op->getResult(0).replaceAllUsesWith(remove(cast<ReferenceOp>(op)));
      else if (auto map = dyn_cast<MapOp>(op))
        PlanEditor::replace(op, [&] { return remove(map); });
    }
    renameColumns(plan.output(), renaming);
  }

private:
  Value remove(ReferenceOp reference) {
    SmallVector<Definition> copies;
    for (const auto [column, source] :
         llvm::zip(reference.getColumns(), reference.getSources()))
      copies.push_back({column, plan.pool.read(reference.getLoc(), source)});
    return define(reference.getInput(), copies);
  }

  Value remove(MapOp map) {
    if (llvm::none_of(sql::yielded(map.getExpressions()), sql::asColumn))
      return map;
    return define(map.getInput(), plan.takeDefinitions(map));
  }

  /// A copy of a lateral join's left column must stay: an outer join can make
  /// it NULL without making its source so.
  Value define(Value input, ArrayRef<Definition> definitions) {
    const sql::ColumnSet given = columnsOf(input);
    SmallVector<Definition> kept;
    for (const Definition &definition : definitions) {
      const ColumnAttr source = sql::asColumn(definition.value);
      if (given.contains(source))
        renaming[definition.column] = source;
      else
        kept.push_back(definition);
    }
    return plan.map(input, kept);
  }

  PlanEditor plan;
  Renaming renaming;
};

struct RemoveRenames final : impl::RemoveRenamesBase<RemoveRenames> {
  void runOnOperation() override { RenameRemover(getOperation()).run(); }
};

} // namespace
} // namespace mlir::rel
