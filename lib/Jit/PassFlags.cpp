#include "plait/Jit/PassFlags.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/Timing.h"
#include "llvm/Support/CommandLine.h"

namespace plait::jit {
namespace {

/// Null unless a program has started its flags.
std::unique_ptr<mlir::TimingScope> total;

/// MLIR's own instrumentation tells passes apart by their addresses, and so
/// needs a report for each pass manager. This gives one line to each name.
class PassTimer final : public mlir::PassInstrumentation {
  void runBeforePass(mlir::Pass *pass, mlir::Operation *) override {
    // One without a flag only runs the passes that are nested in it.
    running.push_back(pass->getArgument().empty()
                          ? mlir::TimingScope()
                          : timeStep(pass->getArgument()));
  }
  void runAfterPass(mlir::Pass *, mlir::Operation *) override {
    running.pop_back();
  }
  void runAfterPassFailed(mlir::Pass *, mlir::Operation *) override {
    running.pop_back();
  }

  std::vector<mlir::TimingScope> running;
};

} // namespace

// The printer's flags are left out, since kernels cross between contexts as
// text, which those could abridge.
PassFlags::PassFlags() {
  mlir::registerPassManagerCLOptions();
  mlir::registerDefaultTimingManagerCLOptions();
}

PassFlags::~PassFlags() { total.reset(); }

std::optional<Error> PassFlags::parse(const std::vector<std::string> &flags) {
  std::vector<const char *> words{"plait"};
  for (const std::string &flag : flags)
    words.push_back(flag.c_str());
  std::string complaint;
  llvm::raw_string_ostream stream(complaint);
  if (!llvm::cl::ParseCommandLineOptions(words.size(), words.data(), "",
                                         &stream))
    return Error(complaint.empty() ? "a flag for MLIR has a wrong value"
                                   : llvm::StringRef(complaint).trim().str());
  start();
  return std::nullopt;
}

void PassFlags::start() {
  timings = std::make_unique<mlir::DefaultTimingManager>();
  mlir::applyDefaultTimingManagerCLOptions(*timings);
  total = std::make_unique<mlir::TimingScope>(timings->getRootScope());
}

void applyPassFlags(mlir::PassManager &passes) {
  if (!total)
    return;
  // It fails only for a context with threads, which none of ours has.
  (void)mlir::applyPassManagerCLOptions(passes);
  passes.addInstrumentation(std::make_unique<PassTimer>());
}

mlir::TimingScope timeStep(std::string_view name) {
  return total ? total->nest(llvm::StringRef(name)) : mlir::TimingScope();
}

} // namespace plait::jit
