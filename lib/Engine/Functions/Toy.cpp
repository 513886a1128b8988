#include "plait/Engine/Toy.h"

#include "CachingFunction.h"
#include "ToyCompilation.h"
#include "plait/Engine/LoadedKernel.h"
#include "plait/Jit/Unit.h"
#include "plait/Support/Text.h"

#include "llvm/Support/MemoryBuffer.h"

namespace plait::engine {
namespace {

class ToyFunction final : public CachingFunction {
public:
  explicit ToyFunction(std::shared_ptr<const ToySource> source)
      : source(std::move(source)) {}

private:
  Expected<KernelPtr> compile(std::span<const TensorArgument> tensors,
                              Caller caller) const override {
    ToyCompilation compilation(*source);
    compilation.enter(name, tensors, caller);
    compilation.specialize();
    compilation.lowerToAffine(/*optimize=*/true);
    compilation.lowerToLlvm(/*manyRows=*/caller != Caller::OneRow);
    return compilation.finish();
  }

  std::shared_ptr<const ToySource> source;
};

std::vector<TensorSlot>
slotsOf(const std::vector<toy::Declaration> &declarations,
        const toy::Program &program) {
  std::vector<TensorSlot> slots;
  for (const toy::Declaration &declaration : declarations) {
    slots.push_back({declaration.name, declaration.shape});
    for (const toy::StructDefinition &definition : program.structs)
      if (definition.name == declaration.structName)
        slots.back().fields = slotsOf(definition.fields, program);
  }
  return slots;
}

void compileMain(ToyCompilation &compilation, ToyStage stage, bool optimize) {
  compilation.requireMain();
  compilation.specialize();
  compilation.lowerToAffine(optimize);
  if (stage >= ToyStage::MlirLlvm)
    compilation.lowerToLlvm(/*manyRows=*/false);
}

Expected<std::string> emitMlir(ToyCompilation &compilation,
                               const ToySource &source, bool optimize) {
  Expected<std::string> generic = compilation.print();
  // A library has nothing to specialise, and IR is shown as it came.
  if (!generic ||
      (source.isMlir ? !optimize
                     : !compilation.generated.module->lookupSymbol("main")))
    return generic;
  // Even where it is not shown, this finds the mistakes in shapes.
  compilation.specialize();
  return optimize || compilation.error ? compilation.print() : generic;
}

} // namespace

Expected<ToySource> readToy(const std::string &path, bool orStdin) {
  const bool isStdin = orStdin && path == "-";
  const auto file = isStdin ? llvm::MemoryBuffer::getSTDIN()
                            : llvm::MemoryBuffer::getFile(path);
  if (!file)
    return Error("cannot read " + printable(path) + ": " +
                 file.getError().message());
  return ToySource{isStdin ? "<stdin>" : printable(path),
                   (*file)->getBuffer().str()};
}

Expected<std::vector<TensorFunctionPtr>> loadToyFunctions(ToySource source) {
  const auto shared = std::make_shared<const ToySource>(std::move(source));
  ToyCompilation compilation(*shared);
  if (compilation.error)
    return *compilation.error;
  const toy::Program &program = compilation.program;
  const mlir::SymbolTable generated(*compilation.generated.module);
  std::vector<TensorFunctionPtr> functions;
  for (const toy::FunctionDefinition &definition : program.functions) {
    const auto function = std::make_shared<ToyFunction>(shared);
    function->name = definition.name;
    function->parameters = slotsOf(definition.parameters, program);
    if (generated.lookup<mlir::toy::FuncOp>(definition.name).getNumResults() >
        0)
      function->result.emplace();
    if (const toy::StructDefinition *result =
            compilation.generated.structResults.lookup(definition.name))
      function->result = {.fields = slotsOf(result->fields, program)};
    functions.push_back(function);
  }
  return functions;
}

Expected<std::string> emitToy(const ToySource &source, ToyStage stage,
                              bool optimize) {
  if (stage == ToyStage::Ast) {
    if (source.isMlir)
      return Error("IR has no syntax tree");
    Expected<toy::Program> program = toy::parse(source.text);
    if (!program)
      return program.error().quoting(source.name, source.text);
    return toy::dump(*program);
  }
  ToyCompilation compilation(source);
  if (stage == ToyStage::Mlir)
    return emitMlir(compilation, source, optimize);
  compileMain(compilation, stage, optimize);
  if (stage < ToyStage::Llvm || compilation.error)
    return compilation.print();
  Expected<jit::Unit> unit =
      jit::Unit::translate(*compilation.generated.module,
                           optimize ? jit::Level::Full : jit::Level::Quick);
  if (!unit)
    return unit.error();
  unit->optimize();
  return unit->printIr();
}

std::optional<Error> runToy(const ToySource &source, bool optimize) {
  ToyCompilation compilation(source);
  compileMain(compilation, ToyStage::Llvm, optimize);
  Expected<KernelPtr> kernel = compilation.finish();
  if (!kernel)
    return kernel.error();
  Expected<LoadedKernel> loaded = LoadedKernel::load(*kernel, optimize);
  if (!loaded)
    return loaded.error();
  return loaded->run(1, nullptr, std::atomic<bool>(false));
}

} // namespace plait::engine
