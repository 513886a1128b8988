#pragma once

#include "plait/Runtime/Profile.h"
#include "plait/Runtime/Progress.h"
#include "plait/Support/Error.h"
#include "plait/Support/Memory.h"

#include <atomic>
#include <mutex>
#include <optional>

namespace plait::runtime {

/// Sees whether a connection has been asked to cancel since this was made.
class CancelWatch {
public:
  /// `requests` counts them, and must outlive the watch.
  explicit CancelWatch(const std::atomic<uint64_t> &requests)
      : requests(&requests), seen(requests) {}

  bool isCancelled() const {
    return requests->load(std::memory_order_relaxed) != seen;
  }
  void throwIfCancelled() const;

private:
  const std::atomic<uint64_t> *requests;
  uint64_t seen;
};

/// What all pipelines of one running statement share: its memory and status.
class Query {
public:
  Query(std::shared_ptr<MemoryAccount> connectionMemory, CancelWatch cancel,
        unsigned workers);

  unsigned workerCount() const { return static_cast<unsigned>(arenas.size()); }
  MemoryAccount &memory() const { return *account; }
  /// For rows that outlive the query.
  const std::shared_ptr<MemoryAccount> &sharedMemory() const { return account; }
  /// For strings that states point at.
  Arena &lastingStrings(unsigned worker) { return arenas[worker].arena; }

  bool isStopped() const {
    return failed.load(std::memory_order_relaxed) || cancel.isCancelled();
  }
  /// Stops the query. Only the first error is kept.
  void fail(const Error &error) noexcept;
  /// As `fail`, with the exception that is being handled.
  void failWithCurrentException() noexcept;
  /// Throws the error, if the query has stopped.
  void throwIfStopped();

  /// Null unless the run is being measured.
  Profile *profile = nullptr;
  Progress progress;

private:
  struct alignas(Buffer::kAlignment) WorkerArena {
    Arena arena;
  };

  std::shared_ptr<MemoryAccount> account;
  std::vector<WorkerArena> arenas;
  CancelWatch cancel;
  std::atomic<bool> failed = false;
  std::mutex mutex;
  std::optional<Error> firstError;
};

/// The exception that is being handled, as an `Error`.
Error currentError();

} // namespace plait::runtime
