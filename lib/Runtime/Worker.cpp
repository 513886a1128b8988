#include "Worker.h"

#include <random>

namespace plait::runtime {

Worker::Worker(Query &query, unsigned index, Scan &source, State *output,
               uint64_t firstPosition)
    : query(query), index(index), source(source), reader(source.openReader()),
      output(output), share(output ? &output->shareOf(index) : nullptr),
      firstPosition(firstPosition), end(firstPosition), scratch(query.memory()),
      forBatch(*this, scratch), forStates(*this, lastingStrings()) {
  sink = share ? share->view() : nullptr;
  kernels = &forBatch;
  aggregates = &forStates;
}

bool Worker::nextBatch() {
  scratch.reset();
  while (mayContinue() && (inMorsel || startMorsel())) {
    const Batch *next =
        !share || share->wantsBatch() ? reader->nextBatch() : nullptr;
    inMorsel = next != nullptr;
    if (next && next->size > 0) {
      batch = *next;
      return true;
    }
  }
  return false;
}

// Workers pause only here, between morsels, so that every morsel handed out is
// complete when the pipeline returns, and its rows' place is settled.
bool Worker::startMorsel() {
  if (output && !output->wantsMorsel())
    return false;
  const std::optional<uint64_t> morsel = reader->nextMorsel();
  query.progress.advanceTo(source.progress());
  exhausted = !morsel;
  if (exhausted)
    return false;
  end = firstPosition + *morsel + 1;
  forStates.morsel = end;
  if (share)
    share->startMorsel(firstPosition + *morsel);
  return true;
}

void Worker::fail(const Error &error) {
  if (!output || !output->deferError(end - 1, error))
    query.fail(error);
}

// SplitMix64: a counter whose bits are mixed.
uint64_t Worker::draw() {
  if (!randomState) {
    std::random_device device;
    randomState = std::uniform_int_distribution<uint64_t>()(device);
  }
  uint64_t bits = *randomState += abi::kHashMultiplier;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

char *Worker::Context::allocate(size_t size) noexcept {
  return worker.guard(
      [&] { return bytes.allocate(std::max<size_t>(size, 1)); });
}

} // namespace plait::runtime

int32_t plait::abi::plaitNextBatch(Worker *worker) noexcept {
  auto &self = runtime::Worker::from(worker);
  return self.guard([&] { return self.nextBatch(); });
}

int32_t plait::abi::plaitMayContinue(Worker *worker) noexcept {
  return runtime::Worker::from(worker).mayContinue();
}

char *plait::abi::plaitMarkScratch(Worker *worker) noexcept {
  return runtime::Worker::from(worker).batchStrings().mark();
}

int32_t plait::abi::plaitRewindScratch(Worker *worker, char *mark) noexcept {
  runtime::Worker::from(worker).batchStrings().rewind(mark);
  return 0;
}

uint64_t plait::abi::plaitDraw(Worker *worker) noexcept {
  auto &self = runtime::Worker::from(worker);
  return self.guard([&] { return self.draw(); });
}

const char *plait::abi::plaitReplaceBytes(Worker *worker, const char *bytes,
                                          uint64_t size, uint64_t, uint64_t) noexcept {
  return plaitKeepBytes(worker, bytes, size);
}

const char *plait::abi::plaitKeepBytes(Worker *worker, const char *bytes,
                                       uint64_t size) noexcept {
  auto &self = runtime::Worker::from(worker);
  return self.guard([&] {
    char *copy = self.lastingStrings().allocate(size);
    std::memcpy(copy, bytes, size);
    return copy;
  });
}
