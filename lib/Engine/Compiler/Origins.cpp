#include "plait/Dialect/Rel/IR/Rel.h"
#include "plait/Engine/Compiler.h"

namespace plait::engine {

// A column keeps its attribute through every operator that leaves it as it is.
std::vector<ColumnOrigin> originsOf(const frontend::BoundQuery &query) {
  auto root = *query.module.get().getOps<mlir::rel::QueryOp>().begin();
  llvm::DenseMap<mlir::sql::ColumnAttr, std::pair<llvm::StringRef, size_t>>
      scanned;
  for (auto scan : root.getOps<mlir::rel::ScanOp>())
    for (const mlir::rel::FieldAttr field : scan.getFields())
      scanned[field.getColumn()] = {scan.getTable(), field.getIndex()};

  std::vector<ColumnOrigin> origins;
  for (const mlir::sql::ColumnAttr column : root.getOutput().getColumns()) {
    const auto [table, index] = scanned.lookup(column);
    origins.push_back({table.str(), index});
  }
  return origins;
}

} // namespace plait::engine
