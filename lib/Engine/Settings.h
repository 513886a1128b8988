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
  /// The bytes up to which a cluster sends a join's side to every worker.
  size_t broadcastLimit = kUsualBroadcastLimit;
  /// Null for UTC.
  const TimeZone *zone = nullptr;

private:
  static constexpr size_t kUsualBroadcastLimit = 16'000'000;

  void setThreads(const std::optional<Value> &value);
  void setMemoryLimit(const std::optional<Value> &value);
  void setTempDirectory(const std::optional<Value> &value);

  Options options;
  MemoryAccount &memory;
};

} // namespace plait::engine
