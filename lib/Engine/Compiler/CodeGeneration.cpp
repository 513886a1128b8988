#include "CodeGeneration.h"

#include "plait/Catalog/Generic.h"
#include "plait/Jit/Jit.h"
#include "plait/Jit/PassFlags.h"
#include "plait/Support/ForkGuard.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Support/Timing.h"

#include <oneapi/tbb/task_group.h>

namespace plait::engine {
namespace {

using mlir::operate::RunOp;

/// The names of a unit's functions, which do not depend on the pipeline's place
/// in its query, so that the code cache can serve it in any.
constexpr llvm::StringLiteral kPipelineName = "pipeline";
constexpr llvm::StringLiteral kMergeName = "merge";

jit::Jit::Symbols runtimeSymbols() {
  jit::Jit::Symbols symbols;
#define PLAIT_ADD_SYMBOL(name)                                                 \
  symbols.emplace_back(#name, reinterpret_cast<void *>(&abi::name));
  PLAIT_FOR_EACH_ABI_FUNCTION(PLAIT_ADD_SYMBOL)
#undef PLAIT_ADD_SYMBOL
  for (const Function &function : allFunctions())
    symbols.emplace_back(
        abi::kernelSymbol(function),
        function.generic ? reinterpret_cast<void *>(function.generic->kernel)
                         : reinterpret_cast<void *>(function.kernel));
  for (const Aggregate &aggregate : allAggregates()) {
    const auto add = [&](std::string_view step, auto *kernel) {
      symbols.emplace_back(abi::kernelSymbol(aggregate, step),
                           reinterpret_cast<void *>(kernel));
    };
    add("update", aggregate.update);
    add("merge", aggregate.merge);
    add("finish", aggregate.finish);
  }
  return symbols;
}

/// Never destroyed, since a result or a stream may hold code until the process
/// ends.
Expected<std::unique_ptr<jit::Jit>> &processJit() {
  const ForkGuard noFork;
  static auto *const instance = new auto(jit::Jit::create(runtimeSymbols()));
  return *instance;
}

/// A level pays once the time it saves on each row makes up for its own:
/// `Balanced` costs about 3 ms more than `Quick`, and saves about 2 ns a row.
jit::Level levelFor(mlir::ModuleOp module, uint64_t rows) {
  // A user's function, which alone has such a part, may work long on each row.
  for (auto function : module.getOps<mlir::LLVM::LLVMFuncOp>())
    if (function.getAlwaysInline())
      return jit::Level::Full;
  constexpr uint64_t kBalancedRows = 2'000'000;
  constexpr uint64_t kBestRows = 20'000'000;
  // Past this, LLVM's passes and register allocator take more than linear time.
  constexpr size_t kMostOps = 5000;
  size_t ops = 0;
  module.walk([&](mlir::Operation *) { ++ops; });
  if (rows < kBalancedRows || ops > kMostOps)
    return jit::Level::Quick;
  return rows < kBestRows ? jit::Level::Balanced : jit::Level::Best;
}

Expected<jit::Unit> lowerToUnit(RunOp run, mlir::SymbolTable &functions,
                                mlir::operate::Bindings &bindings,
                                const mlir::operate::Section &section = {}) {
  const mlir::TimingScope timing = jit::timeStep("convert-operate-to-llvm");
  mlir::OwningOpRef<mlir::ModuleOp> module =
      mlir::ModuleOp::create(run.getLoc());
  auto lowered = mlir::operate::lowerPipeline(run, functions, *module, section);
  if (mlir::failed(lowered))
    return Error("internal error: a pipeline does not lower");
  bindings = std::move(*lowered);
  mlir::SymbolTable::setSymbolName(module->lookupSymbol(run.getPipeline()),
                                   kPipelineName);
  if (const std::optional<llvm::StringRef> merge = run.getMerge())
    mlir::SymbolTable::setSymbolName(module->lookupSymbol(*merge), kMergeName);
  return jit::Unit::translate(*module, levelFor(*module, run.getRows()));
}

template <typename Signature>
std::optional<Error> findFunction(const jit::LoadedCode &code,
                                  llvm::StringRef name, Signature *&function) {
  Expected<void *> address = code.find(name);
  if (!address)
    return address.error();
  function = reinterpret_cast<Signature *>(*address);
  return std::nullopt;
}

std::optional<Error> compileUnit(jit::Unit unit, bool useCache, bool merges,
                                 PipelineCode &code) {
  const mlir::TimingScope timing = jit::timeStep("LLVM");
  Expected<std::unique_ptr<jit::Jit>> &jit = processJit();
  if (!jit)
    return jit.error();
  Expected<jit::CodePtr> loaded = (*jit)->compile(std::move(unit), useCache);
  if (!loaded)
    return loaded.error();
  code.owner = *loaded;
  if (auto error = findFunction(**loaded, kPipelineName, code.function))
    return error;
  return merges ? findFunction(**loaded, kMergeName, code.merge) : std::nullopt;
}

} // namespace

Expected<std::vector<PipelineCode>> generateCode(mlir::operate::PlanOp plan,
                                                 mlir::SymbolTable &functions,
                                                 bool useCache) {
  const auto runs = runsOf(plan);
  std::vector<PipelineCode> code(runs.size());
  std::vector<std::optional<Error>> errors(runs.size());

  // MLIR's part stays on this thread. The hottest pipelines take LLVM longest,
  // so they start first.
  auto order = llvm::to_vector(llvm::seq(runs.size()));
  llvm::stable_sort(order, [&](size_t a, size_t b) {
    return RunOp(runs[a]).getRows() > RunOp(runs[b]).getRows();
  });
  tbb::task_group tasks;
  for (const size_t i : order) {
    RunOp run = runs[i];
    Expected<jit::Unit> unit = lowerToUnit(run, functions, code[i].bindings);
    if (!unit) {
      errors[i] = unit.error();
      break;
    }
    tasks.run([&, i, merges = run.getMerge().has_value(),
               unit = std::make_shared<jit::Unit>(std::move(*unit))] {
      errors[i] = compileUnit(std::move(*unit), useCache, merges, code[i]);
    });
  }
  tasks.wait();

  for (const std::optional<Error> &error : errors)
    if (error)
      return *error;
  return code;
}

Expected<std::vector<PipelineCode>>
generateSections(RunOp run, const Adaptation &adaptation, bool useCache) {
  mlir::SymbolTable functions(run->getParentOfType<mlir::ModuleOp>());
  std::vector<PipelineCode> sections;
  for (std::optional section = mlir::operate::Section{adaptation}; section;
       section = sections.back().bindings.next) {
    PipelineCode &code = sections.emplace_back();
    Expected<jit::Unit> unit =
        lowerToUnit(run, functions, code.bindings, *section);
    if (!unit)
      return unit.error();
    if (std::optional<Error> error =
            compileUnit(std::move(*unit), useCache, /*merges=*/false, code))
      return *error;
  }
  return sections;
}

Expected<std::string> printCode(mlir::ModuleOp module, uint64_t rows,
                                Stage stage) {
  Expected<jit::Unit> unit =
      jit::Unit::translate(module, levelFor(module, rows));
  if (!unit)
    return unit.error();
  unit->optimize();
  return stage == Stage::Llvm ? unit->printIr() : unit->printAssembly();
}

} // namespace plait::engine
