#include "PipelineRun.h"

#include "Parallel.h"

namespace plait::runtime {

PipelineRun::PipelineRun(Query &query, std::span<const Plan::Code> sections,
                         std::unique_ptr<Scan> source,
                         std::vector<const abi::JoinTable *> joins,
                         State *output, uint64_t firstPosition)
    : query(query), sections(sections), source(std::move(source)),
      joins(std::move(joins)), output(output), firstPosition(firstPosition),
      workers(query.workerCount()) {}

bool PipelineRun::run() {
  for (; sections.size() > 1; sections = sections.subspan(1)) {
    auto rows = std::make_unique<WaitingRows>(query, sections.front().waiting);
    runSection(rows.get());
    workers = std::vector<std::unique_ptr<Worker>>(workers.size());
    source.reset();
    waiting = std::move(rows);
    waiting->finish();
    source = waiting->scan();
  }
  return runSection(output);
}

bool PipelineRun::runSection(State *target) {
  const auto isPaused = [](const std::unique_ptr<Worker> &worker) {
    return worker && worker->isPaused();
  };
  // A worker that starts after another has seen the end has nothing new to do.
  std::atomic<bool> exhausted = false;
  forEachTask(query, workers.size(), [&](size_t index) {
    if (exhausted && !isPaused(workers[index]))
      return;
    runWorker(index, target);
    if (workers[index] && workers[index]->isExhausted())
      exhausted = true;
  });
  query.throwIfStopped();
  return exhausted && std::ranges::none_of(workers, isPaused);
}

void PipelineRun::runWorker(unsigned index, State *target) {
  const Plan::Code &code = sections.front();
  std::unique_ptr<Worker> &worker = workers[index];
  try {
    if (!worker)
      worker = std::make_unique<Worker>(
          query, index, *source, code.sourceWidths, target, firstPosition);
  } catch (...) {
    query.failWithCurrentException();
    return;
  }
  worker->operands = code.operands.data();
  worker->joins = joins.data();
  if (query.profile)
    worker->counters = query.profile->counts[index].data();

  const abi::Outcome outcome = code.function(worker.get());
  if (outcome == abi::kStopped)
    return;
  const Error &error = code.errors[outcome - abi::kFirstError];
  worker->fail(*error.what() ? error
                             : Error(worker->kernelError(), error.location()));
}

uint64_t PipelineRun::endPosition() const {
  uint64_t end = firstPosition;
  for (const std::unique_ptr<Worker> &worker : workers)
    if (worker)
      end = std::max(end, worker->endPosition());
  return end;
}

} // namespace plait::runtime
