#pragma once

#include "plait/Catalog/Abi.h"
#include "plait/Runtime/State.h"

namespace plait::runtime {

/// One thread's part in a pipeline. Generated code holds it as an
/// `abi::Worker`.
class alignas(Buffer::kAlignment) Worker final : public abi::Worker {
public:
  /// `output` is null for a pipeline that feeds no state. Its morsels count
  /// from `firstPosition`.
  Worker(Query &query, unsigned index, Scan &source, State *output,
         uint64_t firstPosition);

  static Worker &from(abi::Worker *worker) {
    return *static_cast<Worker *>(worker);
  }

  /// Runs `work` for generated code, which no exception may reach: after one,
  /// the query has failed and the answer is 0 or null.
  template <typename Work>
  auto guard(Work work) noexcept -> decltype(work()) {
    try {
      return work();
    } catch (...) {
      query.failWithCurrentException();
      return {};
    }
  }

  template <typename T>
  T &shareAs() const {
    return *static_cast<T *>(share);
  }

  bool nextBatch();
  uint64_t draw();
  bool mayContinue() const { return !query.isStopped(); }
  Arena &batchStrings() { return scratch; }
  Arena &lastingStrings() { return query.lastingStrings(index); }

  std::byte *workspace(size_t size);

  /// Stops the query, unless the state can tell that the row came too late.
  void fail(const Error &error);

  /// Whether the source had no morsel left.
  bool isExhausted() const { return exhausted; }
  /// One past the last position that the worker has read.
  uint64_t endPosition() const { return end; }
  /// Why the last kernel that failed did so.
  const std::string &kernelError() const { return lastKernelError; }

private:
  /// Gives kernels the memory of an arena.
  struct Context final : AggregateContext {
    Context(Worker &worker, Arena &bytes) : worker(worker), bytes(bytes) {}

    char *allocate(size_t size) noexcept override;
    void fail(std::string message) noexcept override {
      worker.lastKernelError = std::move(message);
    }

    Worker &worker;
    Arena &bytes;
  };

  bool startMorsel();

  Query &query;
  unsigned index;
  std::unique_ptr<MorselReader> reader;
  State *output;
  Share *share;
  uint64_t firstPosition;
  uint64_t end;
  /// What kernels compute from the current batch.
  Arena scratch;
  Context forBatch;
  Context forStates;
  std::string lastKernelError;
  Buffer room;
  /// Made on first use, since seeding asks the system.
  std::optional<uint64_t> randomState;
  bool inMorsel = false;
  bool exhausted = false;
};

} // namespace plait::runtime
