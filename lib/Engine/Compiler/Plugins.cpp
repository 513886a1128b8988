#include "plait/Engine/Plugins.h"

#include "../Functions/PluginFunctions.h"
#include "plait/Engine/Registration.h"
#include "plait/Runtime/Layers.h"
#include "plait/Support/ForkGuard.h"
#include "plait/Support/Text.h"

#include "mlir/IR/Dialect.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Object/Binary.h"
#include "llvm/Support/FileSystem.h"

#include <dlfcn.h>
#include <format>
#include <set>

namespace plait::engine {
namespace {

using EntryPoint = void(Plugin &);

struct Loaded {
  std::mutex mutex;
  std::set<EntryPoint *> plugins;
  mlir::DialectRegistry dialects;
};

/// Never destroyed, since it points into libraries that may go first.
Loaded &loaded() {
  static auto *const instance = new Loaded;
  return *instance;
}

/// Reads the file as data: to open it as a library would run its constructors,
/// and crash on a truncated one.
std::optional<Error> checkVersion(const std::string &path) {
  constexpr size_t kLongestVersion = 64;
  if (!llvm::sys::fs::is_regular_file(path))
    return Error("it is not a file");
  auto file = llvm::object::createBinary(path);
  if (!file)
    return Error("it is no readable shared library: " +
                 llvm::toString(file.takeError()));
  const llvm::StringRef version =
      file->getBinary()
          ->getData()
          .split(PLAIT_PLUGIN_MARK)
          .second.take_front(kLongestVersion)
          .take_until([](char c) { return c == '\0'; });
  if (version.empty())
    return Error("it is no plugin for Plait, since it has no PLAIT_PLUGIN");
  if (version != PLAIT_PLUGIN_VERSION)
    return Error(
        std::format("it was built for Plait {}, and this is {}; build it again",
                    printable(version), PLAIT_PLUGIN_VERSION));
  return std::nullopt;
}

/// The library is never closed: MLIR keeps pointers into it for good. Its
/// symbols stay its own, so that two plugins cannot take each other's.
Expected<EntryPoint *> open(const std::string &path) {
  if (std::optional<Error> error = checkVersion(path))
    return *error;
  void *library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void *entry = library ? dlsym(library, "plaitDescribePlugin") : nullptr;
  if (!entry)
    return Error(printable(dlerror()));
  return reinterpret_cast<EntryPoint *>(entry);
}

mlir::TypeID identify(llvm::StringRef dialect,
                      const mlir::DialectRegistry &registry) {
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  return context.getOrLoadDialect(dialect)->getTypeID();
}

/// MLIR would abort on meeting two dialects of one name.
std::optional<Error> checkNames(const mlir::DialectRegistry &dialects) {
  mlir::DialectRegistry known;
  registerDialects(known);
  registerTensorDialects(known);
  loaded().dialects.appendTo(known);
  for (const llvm::StringRef name : dialects.getDialectNames())
    if (known.getDialectAllocator(name) &&
        identify(name, known) != identify(name, dialects))
      return Error(std::format(R"(this process has another dialect "{}")",
                               printable(name)));
  return std::nullopt;
}

std::optional<Error> checkNames(std::span<const model::CustomKernel> kernels) {
  runtime::layers::registerKernels();
  llvm::StringSet<> names;
  for (const model::CustomKernel &kernel : kernels)
    if (model::findKernel(kernel.name) || !names.insert(kernel.name).second)
      return Error(std::format(R"(this process has another kernel "{}")",
                               printable(kernel.name)));
  return std::nullopt;
}

} // namespace

Expected<std::vector<TensorFunctionPtr>>
loadPlugin(const std::string &path, const FunctionCheck &check) {
  const ForkGuard noFork;
  const std::scoped_lock lock(loaded().mutex);
  Expected<EntryPoint *> describe = open(path);
  if (!describe)
    return describe.error();
  const auto plugin = std::make_shared<Plugin>();
  (*describe)(*plugin);
  mlir::DialectRegistry dialects;
  if (plugin->addDialects)
    plugin->addDialects(dialects);

  const bool isNew = !loaded().plugins.contains(*describe);
  if (isNew)
    for (const auto &error :
         {checkNames(dialects), checkNames(plugin->kernels)})
      if (error)
        return *error;
  Expected<std::vector<TensorFunctionPtr>> functions = functionsOf(plugin);
  if (!functions)
    return functions;
  for (const TensorFunctionPtr &function : *functions)
    if (std::optional<Error> error = check(*function))
      return *error;

  if (isNew) {
    loaded().plugins.insert(*describe);
    dialects.appendTo(loaded().dialects);
    for (const model::CustomKernel &kernel : plugin->kernels)
      model::registerKernel(kernel);
  }
  return functions;
}

void registerPluginDialects(mlir::DialectRegistry &registry) {
  const ForkGuard noFork;
  const std::scoped_lock lock(loaded().mutex);
  loaded().dialects.appendTo(registry);
}

} // namespace plait::engine
