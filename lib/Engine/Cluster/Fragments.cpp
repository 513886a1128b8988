#include "Fragments.h"

#include "plait/Dialect/Cluster/Transforms/Passes.h"
#include "plait/Jit/PassFlags.h"
#include "plait/Jit/Unit.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringSet.h"

namespace plait::cluster {
namespace {

using namespace mlir::cluster;
using frontend::BoundQuery;
using mlir::ModuleOp;
namespace rel = mlir::rel;
namespace sql = mlir::sql;

rel::QueryOp queryIn(ModuleOp module) {
  return *module.getOps<rel::QueryOp>().begin();
}

/// Codes mean nothing beyond the process that has the dictionary.
void hideDictionaries(rel::QueryOp query) {
  mlir::Builder builder(query);
  for (rel::ScanOp scan : query.getOps<rel::ScanOp>())
    scan.setFieldsAttr(builder.getAttr<rel::FieldsAttr>(
        llvm::map_to_vector(scan.getFields(), [&](rel::FieldAttr field) {
          return builder.getAttr<rel::FieldAttr>(
              field.getColumn(), field.getIndex(), field.getFacts(),
              field.getDistinct(), 0U);
        })));
}

/// Gives each split scan a table of its own, since a fragment may also read the
/// whole.
std::vector<FragmentPlan::Source> nameSources(rel::QueryOp query) {
  llvm::StringSet<> wholes;
  for (rel::ScanOp scan : query.getOps<rel::ScanOp>())
    wholes.insert(scan.getTable());
  std::vector<FragmentPlan::Source> sources;
  for (rel::ScanOp scan : query.getOps<rel::ScanOp>()) {
    const std::string table = scan.getTable().str();
    auto source = llvm::find_if(sources, [&](const auto &known) {
      return known.table == table && known.isSplit == isSplit(scan);
    });
    if (source == sources.end()) {
      std::string key = table;
      while (isSplit(scan) && !wholes.insert(key).second)
        key += " (split)";
      source = sources.insert(source, {key, table, isSplit(scan)});
    }
    scan.setTable(source->key);
    for (const rel::FieldAttr field : scan.getFields()) {
      Schema &schema = source->schema;
      schema.resize(std::max<size_t>(schema.size(), field.getIndex() + 1));
      schema[field.getIndex()].type = field.getColumn().getType().getLogical();
    }
  }
  return sources;
}

/// Makes a plain query of a module that holds one fragment.
FragmentPlan unwrap(mlir::OwningOpRef<ModuleOp> module) {
  FragmentOp fragment = *module->getOps<FragmentOp>().begin();
  rel::QueryOp query = fragment.getQuery();
  FragmentPlan plan{.name = fragment.getTable().str(),
                    .parts = fragment.getParts(),
                    .isClients = fragment.getClient(),
                    .buckets = fragment.getBuckets(),
                    .reason = fragment.getReason().value_or("").str(),
                    .sources = nameSources(query)};
  const llvm::ArrayRef<sql::ColumnAttr> columns =
      query.getOutput().getColumns();
  for (const sql::ColumnAttr column : columns)
    plan.query.schema.push_back(
        {column.getName().str(), column.getType().getLogical()});
  if (const sql::ColumnsAttr keys = fragment.getKeysAttr())
    for (const sql::ColumnAttr key : keys)
      plan.keys.push_back(llvm::find(columns, key) - columns.begin());
  query->moveBefore(fragment);
  fragment.erase();
  plan.query.module = std::move(module);
  plan.query.isOptimized = true;
  return plan;
}

/// Moves a fragment of `whole` to a module of its own.
FragmentPlan extract(FragmentOp fragment, const BoundQuery &whole,
                     const Attachments &attachments) {
  mlir::OwningOpRef<ModuleOp> module = ModuleOp::create(fragment.getLoc());
  fragment->moveBefore(module->getBody(), module->end());
  KernelRecipes kernels;
  fragment.walk([&](sql::InvokeOp call) {
    if (kernels.insert(*whole.kernels.find(call.getCallee().str())).second)
      module->push_back(ModuleOp::create(call.getLoc(), call.getCallee()));
  });
  std::string bytecode;
  if (!fragment.getClient()) {
    attach(attachments, fragment, *module);
    llvm::raw_string_ostream stream(bytecode);
    // It fails only when asked for an older version of the format.
    (void)mlir::writeBytecodeToFile(*module, stream);
    detach(*module);
  }
  FragmentPlan plan = unwrap(std::move(module));
  plan.bytecode = std::move(bytecode);
  plan.query.kernels = std::move(kernels);
  return plan;
}

} // namespace

Expected<std::vector<FragmentPlan>> cutQuery(engine::Compiler &compiler,
                                             BoundQuery query,
                                             const Attachments &attachments,
                                             Cutting cutting) {
  const auto lock = compiler.lockContext();
  const ModuleOp module = *query.module;
  hideDictionaries(queryIn(module));
  if (std::optional<Error> error = compiler.optimize(query))
    return *error;

  attach({attachments.files}, queryIn(module), module);
  mlir::PassManager passes(module->getContext());
  passes.enableVerifier(jit::verifiesIr());
  jit::applyPassFlags(passes);
  passes.addPass(createCutFragments(
      {static_cast<int64_t>(cutting.workers), cutting.broadcastLimit}));
  if (failed(passes.run(module)))
    return Error("internal error: the query cannot be cut into fragments");
  detach(module);

  std::vector<FragmentPlan> plans;
  for (const FragmentOp fragment :
       llvm::make_early_inc_range(query.module->getOps<FragmentOp>())) {
    plans.push_back(extract(fragment, query, attachments));
    compiler.addLoad(plans.back().bytecode.size());
  }
  plans.push_back({.isClients = true, .sources = nameSources(queryIn(module))});
  plans.back().query = std::move(query);
  return plans;
}

Expected<FragmentPlan> readFragment(engine::Compiler &compiler,
                                    std::string_view bytecode,
                                    Attachments &attachments) {
  Expected<mlir::OwningOpRef<ModuleOp>> module = compiler.read(bytecode);
  if (!module)
    return module.error();
  const auto lock = compiler.lockContext();
  if (!llvm::hasSingleElement((*module)->getOps<FragmentOp>()))
    return Error("the bytecode does not hold one fragment");
  attachments = detach(**module);
  return unwrap(std::move(*module));
}

void adaptToWorker(engine::Compiler &compiler, BoundQuery &query) {
  const auto lock = compiler.lockContext();
  for (rel::ScanOp scan : queryIn(*query.module).getOps<rel::ScanOp>()) {
    const Table &table = *query.tables.find(scan.getTable())->second;
    scan.setExact(table.exactRows().has_value());
    scan.setRows(table.exactRows().value_or(
        static_cast<uint64_t>(table.estimateRows())));
  }

  query.module->walk([&](sql::InvokeOp call) {
    call.setCallee(query.kernels.at(call.getCallee().str()).name);
  });
  for (auto &[name, recipe] : std::exchange(query.kernels, {})) {
    query.module->lookupSymbol<ModuleOp>(name).setName(recipe.name);
    query.kernels[recipe.name] = recipe;
  }
}

} // namespace plait::cluster
