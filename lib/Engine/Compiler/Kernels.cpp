#include "Kernels.h"

#include "plait/Dialect/Sql/IR/Invoke.h"
#include "plait/Engine/Plugins.h"
#include "plait/Engine/Registration.h"

#include "mlir/Parser/Parser.h"

namespace plait::engine {
namespace {

namespace sql = mlir::sql;

struct Callee {
  mlir::ModuleOp module;
  const KernelRecipe *recipe = nullptr;
  /// For each tensor of the result, whether any call reads it.
  std::vector<bool> isRead;
};

/// Erases the modules that optimisation has left without a call.
std::vector<Callee> findCallees(frontend::BoundQuery &query) {
  if (query.kernels.empty())
    return {};
  llvm::StringMap<std::vector<bool>> reads;
  query.module->walk([&](sql::InvokeOp call) {
    const auto tensorsIn = [](mlir::Value value) {
      return sql::tensorsOf(sql::logicalType(value.getType())).size();
    };
    std::vector<bool> &isRead = reads[call.getCallee()];
    isRead.resize(tensorsIn(call));
    for (const mlir::Value part : sql::usedParts(call))
      for (const size_t i : llvm::seq(tensorsIn(part)))
        isRead[sql::ResultPart::of(part)->tensor + i] = true;
  });
  std::vector<Callee> callees;
  for (const auto &[name, recipe] : query.kernels) {
    auto module = query.module->lookupSymbol<mlir::ModuleOp>(name);
    if (reads.contains(name))
      callees.push_back({module, &recipe, reads[name]});
    else
      module.erase();
  }
  return callees;
}

std::optional<Error> fill(mlir::ModuleOp module, const std::string &text) {
  auto parsed = mlir::parseSourceString<mlir::ModuleOp>(
      text,
      mlir::ParserConfig(module.getContext(), /*verifyAfterParse=*/false));
  if (!parsed)
    return Error("internal error: a kernel does not parse");
  module.getBodyRegion().takeBody(parsed->getBodyRegion());
  return std::nullopt;
}

} // namespace

std::optional<Error> showKernels(frontend::BoundQuery &query) {
  for (const auto &[module, recipe, isRead] : findCallees(query)) {
    mlir::DialectRegistry registry;
    registerTensorDialects(registry);
    registerPluginDialects(registry);
    query.module->getContext()->appendDialectRegistry(registry);
    Expected<std::string> text = recipe->print(isRead);
    if (std::optional<Error> error = text ? fill(module, *text) : text.error())
      return error;
  }
  return std::nullopt;
}

Expected<std::vector<KernelPtr>> linkKernels(frontend::BoundQuery &query) {
  std::vector<KernelPtr> kernels;
  mlir::Builder builder(*query.module);
  for (const auto &[module, recipe, isRead] : findCallees(query)) {
    Expected<KernelPtr> compiled = recipe->compile(isRead);
    if (!compiled)
      return compiled.error();
    const CompiledKernel &kernel = *kernels.emplace_back(*compiled);
    if (std::optional<Error> error = fill(module, kernel.code))
      return *error;
    module->setAttr(sql::InvokeOp::kScratchBytes,
                    builder.getI64IntegerAttr(kernel.scratchBytes));
    module->setAttr(sql::InvokeOp::kErrors,
                    builder.getStrArrayAttr(
                        llvm::to_vector_of<llvm::StringRef>(kernel.errors)));
    if (kernel.constants)
      module->setAttr(sql::kKernelConstants,
                      builder.getI64IntegerAttr(
                          reinterpret_cast<intptr_t>(kernel.constants.get())));
  }
  return kernels;
}

} // namespace plait::engine
