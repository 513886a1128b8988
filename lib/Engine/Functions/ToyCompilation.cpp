#include "ToyCompilation.h"

#include "CachingFunction.h"
#include "plait/Catalog/KernelAbi.h"
#include "plait/Conversion/TensorPasses.h"
#include "plait/Dialect/Toy/IR/Shapes.h"
#include "plait/Dialect/Toy/Transforms/Passes.h"
#include "plait/Support/Text.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Transforms/Passes.h"

#include <format>

namespace plait::engine {

namespace ir = mlir::toy;

ToyCompilation::ToyCompilation(const ToySource &source) : source(source) {
  mlir::DialectRegistry registry;
  registry.insert<ir::ToyDialect>();
  context.appendDialectRegistry(registry);
  verifies |= source.isMlir;

  if (source.isMlir) {
    generated.module = mlir::parseSourceString<mlir::ModuleOp>(
        source.text, &context, source.name);
    return;
  }
  Expected<toy::Program> parsed = toy::parse(source.text);
  if (parsed)
    program = std::move(*parsed);
  Expected<toy::GeneratedProgram> made =
      parsed ? toy::generate(program, source.name, context) : parsed.error();
  if (!made) {
    error = made.error().quoting(source.name, source.text);
    return;
  }
  generated = std::move(*made);
  // A failure has reached the handler.
  (void)mlir::verify(*generated.module);
}

/// Quotes the innermost place, and lists the calls that lead there.
std::string ToyCompilation::describe(const std::string &message,
                                     mlir::Location loc) const {
  constexpr size_t kMostCalls = 5;
  llvm::SmallVector<SourceLocation> trail;
  loc->walk([&](mlir::Location part) {
    if (const auto place = dyn_cast<mlir::FileLineColLoc>(part))
      trail.push_back({place.getLine(), place.getColumn()});
    return mlir::WalkResult::advance();
  });
  if (trail.empty() || !trail.front())
    trail = {{1, 1}};
  std::string text =
      Error(message, trail.front()).quoting(source.name, source.text).what();
  if (isa<mlir::CallSiteLoc>(loc))
    for (const SourceLocation call :
         llvm::ArrayRef(trail).drop_front().take_front(kMostCalls))
      text += std::format("\ncalled from {}:{}:{}", printable(source.name),
                          call.line, call.column);
  return text;
}

void ToyCompilation::enter(const std::string &function,
                           std::span<const TensorArgument> tensors,
                           Caller caller) {
  if (error)
    return;
  llvm::SmallVector<mlir::Type> types;
  isInQuery = caller == Caller::Query;
  for (const TensorArgument &tensor : tensors)
    types.push_back(ir::tensorType(&context, tensor.shape));
  kernel.name = kernelName(function, source.text, tensors);
  toy::addEntry(*generated.module, kernel.name, function, types);
  auto entry = generated.module->lookupSymbol<ir::FuncOp>(kernel.name);
  for (const auto [i, tensor] : llvm::enumerate(tensors))
    if (tensor.isSingle)
      entry.setArgAttr(i, mlir::kernel::kStoredAs,
                       mlir::TypeAttr::get(mlir::Float32Type::get(&context)));
}

void ToyCompilation::requireMain() {
  if (error)
    return;
  auto main = generated.module->lookupSymbol<ir::FuncOp>(kernel.name);
  if (!main) {
    mlir::emitError(generated.module->getLoc(),
                    "there is no function \"main\"");
    return;
  }
  if (main.getNumArguments() > 0)
    mlir::emitError(main.getLoc(), "\"main\" cannot have parameters");
  // Nothing takes what `main` returns.
  main.front().back().setOperands({});
  main.setType(mlir::FunctionType::get(&context, main.getArgumentTypes(), {}));
  for (mlir::Operation &op : *generated.module) {
    if (auto function = dyn_cast<ir::FuncOp>(op))
      function.setPrivate();
    else
      op.emitOpError("is no toy.func");
  }
  main.setPublic();
}

/// Whether the results all depend on `parameter`, and only through ops that
/// take one number at a time.
static bool mapsOver(ir::FuncOp function, mlir::Value parameter) {
  llvm::SetVector<mlir::Value> reached;
  reached.insert(parameter);
  for (size_t i = 0; i < reached.size(); ++i) {
    const mlir::Value value = reached[i];
    if (ir::hasRank(value) && !ir::shapeOf(value).empty())
      return false;
    for (mlir::OpOperand &use : value.getUses()) {
      mlir::Operation *user = use.getOwner();
      if (isa<ir::YieldOp>(user))
        user = user->getParentOp();
      const bool looksUp =
          isa<ir::ExtractOp>(user) && use.getOperandNumber() > 0;
      if (!ir::isElementwise(user) && !looksUp &&
          !isa<ir::IfOp, ir::WhileOp, ir::ReturnOp, ir::CastOp,
               ir::StructCreateOp, ir::StructAccessOp>(user))
        return false;
      reached.insert_range(user->getResults());
      for (mlir::Region &region : user->getRegions())
        reached.insert_range(region.getArguments());
    }
  }
  return llvm::all_of(function.front().back().getOperands(),
                      [&](mlir::Value v) { return reached.contains(v); });
}

void ToyCompilation::findMappedArguments() {
  if (error)
    return;
  auto entry = generated.module->lookupSymbol<ir::FuncOp>(kernel.name);
  if (!entry)
    return;
  entry.walk([&](ir::PrintOp) { kernel.prints = true; });
  kernel.mapsOver.resize(entry.getNumArguments(), !kernel.prints);
  for (const auto [i, parameter] : llvm::enumerate(entry.getArguments()))
    kernel.mapsOver[i] = kernel.mapsOver[i] && mapsOver(entry, parameter);
}

void ToyCompilation::specialize() {
  // It takes two looks: inference folds `size(x)` away, but shows the ranks.
  run([](mlir::PassManager &passes) {
    passes.addPass(ir::createInlineCalls());
  });
  findMappedArguments();
  run([](mlir::PassManager &passes) {
    passes.addPass(ir::createInferShapes());
  });
  findMappedArguments();
  run([](mlir::PassManager &passes) {
    passes.addPass(mlir::createCanonicalizerPass());
    passes.addPass(mlir::createCSEPass());
  });
}

void ToyCompilation::lowerToAffine(bool optimize) {
  if (error)
    return;
  auto entry = generated.module->lookupSymbol<ir::FuncOp>(kernel.name);
  llvm::SmallVector<mlir::kernel::PassedTensor> passed(entry.getNumArguments());
  for (const mlir::Type type : entry.getResultTypes()) {
    const auto tensor = cast<mlir::ShapedType>(type);
    kernel.results.push_back(tensor.getShape());
    passed.push_back(
        {tensor.getNumElements(), tensor.getNumElements() <= abi::kMostSpread});
  }
  if (isInQuery) {
    mlir::kernel::layOutColumns(entry, passed);
    kernel.source = std::move(*print());
  }
  run([&](mlir::PassManager &passes) {
    passes.addPass(mlir::kernel::createConvertToyToLinalg());
    mlir::kernel::buildLinalgToAffinePipeline(passes, optimize);
  });
}

} // namespace plait::engine
