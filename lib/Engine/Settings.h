#pragma once

#include "plait/Plait.h"
#include "plait/Runtime/Threads.h"
#include "plait/Support/Memory.h"

namespace plait::engine {

/// What SET changes.
class Settings {
public:
  /// RESET goes back to `options`. Throws `Error`.
  Settings(Options options, MemoryAccount &memory);

  /// Without a value, resets. Throws `Error`, and then changes nothing.
  void set(const std::string &name, const std::optional<Value> &value);

  /// A stream keeps the ones that it started on.
  std::shared_ptr<runtime::Threads> threads;
  bool codeCache = true;
  /// Read before a statement takes the connection's lock.
  std::atomic<bool> fileCache = true;
  /// Empty where nothing may spill.
  std::string tempDirectory;
  /// Null for UTC.
  const TimeZone *zone = nullptr;

private:
  void setThreads(const std::optional<Value> &value);
  void setMemoryLimit(const std::optional<Value> &value);
  void setTempDirectory(const std::optional<Value> &value);

  Options options;
  MemoryAccount &memory;
};

} // namespace plait::engine
