#include "plait/Engine/Registration.h"
#include "plait/Engine/Toy.h"
#include "plait/Jit/PassFlags.h"

#include "llvm/Support/CommandLine.h"

#include <cstdio>

namespace cl = llvm::cl;
using plait::engine::ToyStage;

namespace {

constexpr int kProgramError = 1;
constexpr int kUsageError = 2;

/// Running comes after every `ToyStage`.
constexpr int kJit = static_cast<int>(ToyStage::Llvm) + 1;

enum class Language : uint8_t { ByExtension, Toy, Mlir };

struct Options {
  cl::OptionCategory category{"toyc options"};
  cl::opt<std::string> path{cl::Positional, cl::desc("FILE"), cl::init("-"),
                            cl::cat(category)};
  cl::opt<ToyStage> emit{
      "emit", cl::desc("What to do with the program"), cl::cat(category),
      cl::init(static_cast<ToyStage>(kJit)),
      cl::values(
          clEnumValN(ToyStage::Ast, "ast", "Print its syntax tree"),
          clEnumValN(ToyStage::Mlir, "mlir", "Print it in the toy dialect"),
          clEnumValN(ToyStage::MlirAffine, "mlir-affine", "Print it as loops"),
          clEnumValN(ToyStage::MlirLlvm, "mlir-llvm",
                     "Print it in the llvm dialect"),
          clEnumValN(ToyStage::Llvm, "llvm", "Print it as LLVM IR"),
          clEnumValN(kJit, "jit", "Run it (the default)"))};
  cl::opt<bool> optimize{"opt", cl::desc("Fuse, optimise and vectorise"),
                         cl::cat(category)};
  cl::opt<Language> language{
      "x", cl::desc("The file's language, if not what its name says"),
      cl::cat(category), cl::init(Language::ByExtension),
      cl::values(clEnumValN(Language::Toy, "toy", "Toy"),
                 clEnumValN(Language::Mlir, "mlir", "The toy dialect"))};
};

std::optional<plait::Error> process(const Options &options) {
  auto read = plait::engine::readToy(options.path, /*orStdin=*/true);
  if (!read)
    return read.error();
  plait::engine::ToySource &source = *read;
  source.isMlir = options.language == Language::ByExtension
                      ? source.name.ends_with(".mlir")
                      : options.language == Language::Mlir;
  if (options.emit == static_cast<ToyStage>(kJit))
    return runToy(source, options.optimize);
  plait::Expected<std::string> text =
      emitToy(source, options.emit, options.optimize);
  if (!text)
    return text.error();
  std::fputs(text->c_str(), stdout);
  return std::nullopt;
}

} // namespace

int main(int argc, char **argv) {
  Options options;
  plait::registerPasses();
  plait::jit::PassFlags passFlags;
  cl::HideUnrelatedOptions(options.category);
  for (const char *shown : {"mlir-print-ir-after-all", "mlir-timing"})
    cl::getRegisteredOptions()[shown]->setHiddenFlag(cl::NotHidden);
  if (!cl::ParseCommandLineOptions(argc, argv, "Compiles and runs Toy\n",
                                   &llvm::errs()))
    return kUsageError;
  passFlags.start();
  std::optional<plait::Error> error = process(options);
  if (!error && (std::fflush(stdout) != 0 || std::ferror(stdout) != 0))
    error.emplace("cannot write the output");
  if (!error)
    return 0;
  std::fprintf(stderr, "error: %s\n", error->what());
  return kProgramError;
}
