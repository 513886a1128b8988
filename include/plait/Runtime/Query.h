#pragma once

#include "plait/Runtime/Profile.h"
#include "plait/Runtime/Progress.h"
#include "plait/Support/Error.h"
#include "plait/Support/Memory.h"
#include "plait/Support/SpillSpace.h"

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
  /// With an empty `tempDirectory`, nothing spills.
  Query(std::shared_ptr<MemoryAccount> connectionMemory, CancelWatch cancel,
        unsigned workers, std::string tempDirectory);

  unsigned workerCount() const { return workers; }

  // The accounts differ in how soon their buffers spill. A shared one is for
  // rows that may outlive the query.

  /// Never spills. For what could grow without end.
  const std::shared_ptr<MemoryAccount> &strictMemory() const { return strict; }
  /// Spills as a last resort. For what is read in any order.
  MemoryAccount &memory() const { return *working; }
  const std::shared_ptr<MemoryAccount> &sharedMemory() const { return working; }
  /// Spills once memory is tight. For what can be read from front to back.
  const std::shared_ptr<MemoryAccount> &bulkMemory() const { return bulk; }
  /// Always spills. For runs.
  const std::shared_ptr<MemoryAccount> &spilledMemory() const {
    return spilled;
  }

  /// Whether little would be left if `extra` bytes were taken.
  bool isTight(size_t extra = 0) const;
  /// Whether a share that holds so much should then write a run.
  bool shouldSpill(size_t held, size_t extra = 0) const {
    return spills && held >= runBytes() && isTight(extra);
  }
  /// Whether a state should take so much more of `memory` for a while, rather
  /// than spill.
  bool canAfford(size_t bytes) const;
  /// Throws `Error` for a value that is larger than all of the memory.
  void checkValueFits(size_t bytes) const {
    if (bytes > room)
      const Buffer attempt(*strict, bytes);
  }
  /// How much spilled data a state works on at once, with all threads.
  size_t sliceBytes() const { return room / 8; }
  /// The least that is worth a worker's while to spill.
  size_t runBytes() const { return sliceBytes() / workers; }
  SpillSpace &spillSpace() const { return *space; }
  /// After much memory was freed, lets the system have it, if that matters.
  void releaseSlack() const;

  bool isStopped() const {
    return failed.load(std::memory_order_relaxed) || cancel.isCancelled();
  }
  /// Stops the query. Only the first error is kept.
  void fail(const Error &error) noexcept;
  /// As `fail`, with the exception that is being handled.
  void failWithCurrentException() noexcept;
  /// Runs `work` for code that no exception may reach: after one, the query has
  /// failed and the answer is 0 or null.
  template <typename Work>
  auto guard(Work work) noexcept -> decltype(work()) {
    try {
      return work();
    } catch (...) {
      failWithCurrentException();
      return {};
    }
  }
  /// Throws the error, if the query has stopped.
  void throwIfStopped();

  /// Null unless the run is being measured.
  Profile *profile = nullptr;
  Progress progress;

private:
  /// What `memory` and `bulkMemory` leave to the accounts that spill later.
  size_t workingReserve() const;
  size_t bulkReserve() const { return workingReserve() + room / 4; }
  std::shared_ptr<MemoryAccount> createAccount(size_t reserve) const;

  unsigned workers;
  /// What the connection had available at the start.
  size_t room;
  bool spills;
  std::shared_ptr<SpillSpace> space;
  std::shared_ptr<MemoryAccount> strict, working, bulk, spilled;
  CancelWatch cancel;
  std::atomic<bool> failed = false;
  std::mutex mutex;
  std::optional<Error> firstError;
};

/// The exception that is being handled, as an `Error`.
Error currentError();

} // namespace plait::runtime
