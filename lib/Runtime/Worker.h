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
  Worker(Query &query, unsigned index, Scan &source,
         std::span<const size_t> sourceWidths, State *output,
         uint64_t firstPosition);

  static Worker &from(abi::Worker *worker) {
    return *static_cast<Worker *>(worker);
  }

  template <typename Work>
  auto guard(Work work) noexcept {
    return query.guard(work);
  }

  template <typename T>
  T &shareAs() const {
    return *static_cast<T *>(share);
  }

  bool nextBatch();
  uint64_t draw();
  bool mayContinue() const { return !query.isStopped(); }
  Arena &batchStrings() { return scratch; }

  std::byte *workspace(size_t size);

  /// Stops the query, unless the state can tell that the row came too late.
  void fail(const Error &error);

  /// Whether the source had no morsel left.
  bool isExhausted() const { return exhausted; }
  /// Whether it stopped within a morsel, and must go on with it.
  bool isPaused() const { return paused; }
  /// One past the last position that the worker has read.
  uint64_t endPosition() const { return end; }
  /// Why the last kernel that failed did so.
  const std::string &kernelError() const { return lastKernelError; }

private:
  /// Gives kernels memory that lasts as long as the batch.
  struct BatchContext : AggregateContext {
    explicit BatchContext(Worker &worker) : worker(worker) {}

    char *allocate(size_t size) noexcept override;
    void fail(std::string message) noexcept override {
      worker.lastKernelError = std::move(message);
    }

    Worker &worker;
  };
  /// Gives them that of a `StringShare`.
  struct StateContext final : BatchContext {
    using BatchContext::BatchContext;

    char *allocate(size_t size) noexcept override;
    char *reallocate(const StringView &former, size_t size) noexcept override;
  };

  bool startMorsel();
  void readBatch();
  /// Makes `batch` the next rows of `whole`.
  void takeRows(int64_t count);
  void fitBatchToScratch();

  Query &query;
  const Scan &source;
  std::unique_ptr<MorselReader> reader;
  State *output;
  Share *share;
  uint64_t firstPosition;
  uint64_t end;
  /// What kernels compute from the current batch.
  Arena scratch;
  size_t scratchBytes = 0;
  int64_t mostRows = 4;
  BatchContext forBatch{*this};
  StateContext forStates{*this};
  std::string lastKernelError;
  Buffer room;
  /// Made on first use, since seeding asks the system.
  std::optional<uint64_t> randomState;
  std::span<const size_t> widths;
  /// The source's batch, of which `batch` may have only some rows.
  Batch whole;
  int64_t rowsTaken = 0;
  std::vector<Vector> columns;
  bool inMorsel = false;
  bool paused = false;
  bool exhausted = false;
};

} // namespace plait::runtime
