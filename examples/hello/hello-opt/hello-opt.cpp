#include "Hello/HelloDialect.h"
#include "Hello/HelloPasses.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/ToolOutputFile.h"

using namespace mlir;

static LogicalResult complain(const std::string &message) {
  llvm::errs() << "error: " << message << '\n';
  return failure();
}

/// Takes a file all the way to LLVM IR.
static LogicalResult compile(StringRef from, StringRef to,
                             const DialectRegistry &registry) {
  std::string error;
  std::unique_ptr<llvm::MemoryBuffer> input = openInputFile(from, &error);
  if (!input)
    return complain(error);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(input), SMLoc());
  MLIRContext context(registry);
  const SourceMgrDiagnosticHandler handler(sources, &context);
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);

  PassManager passes(&context);
  passes.addPass(createCanonicalizerPass());
  passes.addPass(hello::createLowerToAffine());
  passes.addPass(hello::createLowerToLLVM());
  if (!module || failed(passes.run(*module)))
    return failure();
  llvm::LLVMContext llvmContext;
  const auto code = translateModuleToLLVMIR(*module, llvmContext);
  if (!code)
    return failure();

  const auto output = openOutputFile(to, &error);
  if (!output)
    return complain(error);
  output->os() << *code;
  output->keep();
  return success();
}

/// Whether the word does more than name the input or the output.
static bool isFlag(StringRef word) {
  return word.starts_with("-") && word != "-" && word.split('=').first != "-o";
}

int main(int argc, char **argv) {
  registerTransformsPasses();
  affine::registerAffinePasses();
  hello::registerHelloPasses();

  DialectRegistry registry;
  registry
      .insert<hello::HelloDialect, affine::AffineDialect, arith::ArithDialect,
              cf::ControlFlowDialect, func::FuncDialect, LLVM::LLVMDialect,
              memref::MemRefDialect, scf::SCFDialect>();
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);

  const auto [input, output] = registerAndParseCLIOptions(
      argc, argv, "Prints LLVM IR; with any flag but -o, acts as mlir-opt\n",
      registry);
  return asMainReturnCode(std::any_of(argv + 1, argv + argc, isFlag)
                              ? MlirOptMain(argc, argv, input, output, registry)
                              : compile(input, output, registry));
}
