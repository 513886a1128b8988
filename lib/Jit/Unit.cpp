#include "plait/Jit/Unit.h"

#include "Target.h"
#include "plait/Catalog/VectorMath.h"

#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"
#include "llvm/Target/TargetMachine.h"

namespace plait::jit {

/// The loops are small and already fused, so a few passes give what `-O3` would
/// in a fraction of its time.
static llvm::StringRef passesFor(Level level) {
  if (level == Level::Full)
    return "default<O3>";
  if (level == Level::Balanced)
    return "function(sroa,early-cse,simplifycfg)";
  return "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
         "loop-mssa(licm),loop-vectorize,instcombine<no-verify-fixpoint>,"
         "simplifycfg)";
}

/// Tells the loop vectoriser of SLEEF's wider routines, which it knows by
/// itself only on Arm and RISC-V.
static const llvm::TargetLibraryInfoImpl &libraryWithSleef() {
  static const llvm::TargetLibraryInfoImpl library = [] {
    static llvm::StringSet<> prefixes;
    std::vector<llvm::VecDesc> forms;
    for (const MathRoutine &wide : mathRoutines()) {
      if (wide.lanes == 1)
        continue;
      const std::string prefix = "_ZGV_LLVM_N" + std::to_string(wide.lanes) +
                                 std::string(wide.arity, 'v');
      forms.emplace_back(findMathRoutine(wide.name, wide.bits, 1)->symbol,
                         wide.symbol, llvm::ElementCount::getFixed(wide.lanes),
                         /*Masked=*/false,
                         prefixes.insert(prefix).first->getKey(), std::nullopt);
    }
    llvm::TargetLibraryInfoImpl made(hostTarget().getTargetTriple());
    made.addVectorizableFunctions(forms);
    return made;
  }();
  return library;
}

static llvm::SmallVector<char, 0> emit(llvm::Module &module, Level level,
                                       llvm::CodeGenFileType type) {
  llvm::SmallVector<char, 0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  machineFor(level).addPassesToEmitFile(passes, stream, nullptr, type);
  passes.run(module);
  return bytes;
}

Unit::Unit(Level level)
    : level(level), context(std::make_unique<llvm::LLVMContext>()) {
  context->setDiscardValueNames(true);
}

Unit::Unit(Unit &&) noexcept = default;
Unit::~Unit() = default;

Expected<Unit> Unit::translate(mlir::ModuleOp module, Level level) {
  Unit unit(level);
  unit.module = mlir::translateModuleToLLVMIR(
      module, *unit.context, "plait", /*disableVerification=*/!verifiesIr());
  if (!unit.module)
    return Error("internal error: the code does not translate to LLVM IR");
  const llvm::TargetMachine &machine = machineFor(level);
  unit.module->setTargetTriple(machine.getTargetTriple());
  unit.module->setDataLayout(machine.createDataLayout());
  return unit;
}

std::string Unit::key() const {
  return std::to_string(static_cast<int>(level)) + printIr();
}

void Unit::optimize() {
  if (level == Level::Quick)
    return;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraphs;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machineFor(level));
  if (level == Level::Full)
    functions.registerPass(
        [] { return llvm::TargetLibraryAnalysis(libraryWithSleef()); });
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(callGraphs);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, callGraphs, modules);

  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, passesFor(level)));
  passes.run(*module, modules);
}

std::string Unit::printIr() const {
  std::string text;
  llvm::raw_string_ostream(text) << *module;
  return text;
}

std::string Unit::printAssembly() {
  const auto text = emit(*module, level, llvm::CodeGenFileType::AssemblyFile);
  return {text.begin(), text.end()};
}

std::unique_ptr<llvm::MemoryBuffer> Unit::emitObject() {
  return std::make_unique<llvm::SmallVectorMemoryBuffer>(
      emit(*module, level, llvm::CodeGenFileType::ObjectFile),
      /*RequiresNullTerminator=*/false);
}

bool verifiesIr() {
  static const bool asked = std::getenv("PLAIT_VERIFY_IR") != nullptr;
  return asked;
}

void registerTranslations(mlir::DialectRegistry &registry) {
  mlir::registerBuiltinDialectTranslation(registry);
  mlir::registerLLVMDialectTranslation(registry);
}

} // namespace plait::jit
