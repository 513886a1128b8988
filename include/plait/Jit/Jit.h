#pragma once

#include "plait/Jit/Unit.h"

#include <memory>
#include <string>
#include <vector>

namespace plait::jit {

/// Machine code in memory. It is unloaded when the last reference goes.
class LoadedCode {
public:
  virtual ~LoadedCode() = default;

  /// The address of a function that the unit defined.
  virtual Expected<void *> find(std::string_view name) const = 0;
};

using CodePtr = std::shared_ptr<const LoadedCode>;

/// Compiles units, loads them with ORC, and keeps the most recently used.
/// Thread-safe. It must outlive all code that it has loaded.
class Jit {
public:
  /// All that generated code may call, besides the compiler's own helpers.
  using Symbols = std::vector<std::pair<std::string, void *>>;

  static Expected<std::unique_ptr<Jit>> create(const Symbols &symbols);
  virtual ~Jit() = default;

  virtual Expected<CodePtr> compile(Unit unit, bool useCache) = 0;
};

} // namespace plait::jit
