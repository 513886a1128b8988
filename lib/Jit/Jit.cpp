#include "plait/Jit/Jit.h"

#include "Target.h"
#include "plait/Catalog/VectorMath.h"
#include "plait/Support/ForkGuard.h"
#include "plait/Support/LogicalType.h"
#include "plait/Support/RecentCache.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"

#include <cmath>
#include <cstring>
#include <mutex>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
plait::Int128 __divti3(plait::Int128, plait::Int128);
plait::Int128 __modti3(plait::Int128, plait::Int128);
plait::UInt128 __udivti3(plait::UInt128, plait::UInt128);
plait::UInt128 __umodti3(plait::UInt128, plait::UInt128);
double __floattidf(plait::Int128);
double __floatuntidf(plait::UInt128);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace plait::jit {
namespace {

namespace orc = llvm::orc;

/// What LLVM calls for operations that the processor lacks. Searching the
/// process would miss them where Python has loaded us with local symbols.
Jit::Symbols compilerHelpers() {
  const auto entry = [](const char *name, auto *function) {
    return std::pair(std::string(name), reinterpret_cast<void *>(function));
  };
  return {entry("__divti3", __divti3),
          entry("__modti3", __modti3),
          entry("__udivti3", __udivti3),
          entry("__umodti3", __umodti3),
          entry("__floattidf", __floattidf),
          entry("__floatuntidf", __floatuntidf),
          entry("fmod", static_cast<double (*)(double, double)>(std::fmod)),
          entry("fmodf", static_cast<float (*)(float, float)>(std::fmod)),
          entry("floor", static_cast<double (*)(double)>(std::floor)),
          entry("ceil", static_cast<double (*)(double)>(std::ceil)),
          entry("roundeven", static_cast<double (*)(double)>(std::nearbyint)),
          entry("floorf", static_cast<float (*)(float)>(std::floor)),
          entry("ceilf", static_cast<float (*)(float)>(std::ceil)),
          entry("roundevenf", static_cast<float (*)(float)>(std::nearbyint)),
          entry("memcpy", std::memcpy),
          entry("memmove", std::memmove),
          entry("memset", std::memset)};
}

Jit::Symbols sleefRoutines() {
  Jit::Symbols symbols;
  for (const MathRoutine &routine : mathRoutines())
    symbols.emplace_back(routine.symbol,
                         reinterpret_cast<void *>(routine.address));
  return symbols;
}

Error jitError(llvm::Error error) {
  return Error("cannot load generated code: " +
               llvm::toString(std::move(error)));
}

class OrcJit final : public Jit {
public:
  explicit OrcJit(std::unique_ptr<orc::LLJIT> orc) : orc(std::move(orc)) {}

  Expected<CodePtr> compile(Unit unit, bool useCache) override {
    // LLVM has locks of its own, besides ours.
    const ForkGuard noFork;
    const std::string key = useCache ? unit.key() : "";
    if (useCache) {
      const std::scoped_lock lock(mutex);
      if (const CodePtr *cached = cache.find(key))
        return *cached;
    }
    unit.optimize();
    std::unique_ptr<llvm::MemoryBuffer> object = unit.emitObject();

    const std::scoped_lock lock(mutex);
    auto library = std::make_shared<Library>(*this);
    if (llvm::Error error =
            orc->addObjectFile(library->dylib, std::move(object)))
      return jitError(std::move(error));
    if (useCache)
      cache.insert(key, library, key.size());
    return library;
  }

private:
  /// Each unit has a library of its own, so their names cannot clash.
  struct Library final : LoadedCode {
    explicit Library(OrcJit &jit)
        : jit(jit), dylib(jit.orc->getExecutionSession().createBareJITDylib(
                        std::to_string(++jit.libraryCount))) {
      dylib.addToLinkOrder(jit.orc->getMainJITDylib());
    }

    ~Library() override {
      const ForkGuard noFork;
      const std::scoped_lock lock(jit.mutex);
      llvm::consumeError(jit.orc->getExecutionSession().removeJITDylib(dylib));
    }

    Expected<void *> find(std::string_view name) const override {
      const ForkGuard noFork;
      const std::scoped_lock lock(jit.mutex);
      llvm::Expected<orc::ExecutorAddr> address = jit.orc->lookup(dylib, name);
      if (!address)
        return jitError(address.takeError());
      return address->toPtr<void *>();
    }

    OrcJit &jit;
    orc::JITDylib &dylib;
  };

  /// Of IR as text, which is a few times larger than its code.
  static constexpr size_t kCacheBytes = size_t{8} << 20;

  std::unique_ptr<orc::LLJIT> orc;
  /// Recursive, since adding to the cache can unload a library.
  std::recursive_mutex mutex;
  uint64_t libraryCount = 0;
  RecentCache<CodePtr> cache{kCacheBytes};
};

} // namespace

Expected<std::unique_ptr<Jit>> Jit::create(const Symbols &symbols) {
  llvm::Expected<std::unique_ptr<orc::LLJIT>> orc =
      orc::LLJITBuilder()
          .setJITTargetMachineBuilder(hostTarget())
          .setPlatformSetUp(orc::setUpInactivePlatform)
          .setLinkProcessSymbolsByDefault(false)
          .create();
  if (!orc)
    return jitError(orc.takeError());

  orc::SymbolMap known;
  for (const Symbols &list : {symbols, compilerHelpers(), sleefRoutines()})
    for (const auto &[name, address] : list)
      known[(*orc)->mangleAndIntern(name)] = {
          orc::ExecutorAddr::fromPtr(address),
          llvm::JITSymbolFlags::Exported | llvm::JITSymbolFlags::Callable};
  if (llvm::Error error = (*orc)->getMainJITDylib().define(
          orc::absoluteSymbols(std::move(known))))
    return jitError(std::move(error));
  return std::make_unique<OrcJit>(std::move(*orc));
}

} // namespace plait::jit
