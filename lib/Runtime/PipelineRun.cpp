#include "PipelineRun.h"

#include "Parallel.h"

namespace plait::runtime {

PipelineRun::PipelineRun(Query &query, const Plan::Pipeline &pipeline,
                         std::unique_ptr<Scan> source,
                         std::vector<const abi::JoinTable *> joins,
                         State *output, uint64_t firstPosition)
    : query(query), pipeline(pipeline), source(std::move(source)),
      joins(std::move(joins)), output(output), firstPosition(firstPosition),
      workers(query.workerCount()) {}

bool PipelineRun::run() {
  // A worker that starts after another has seen the end has nothing to do.
  std::atomic<bool> exhausted = false;
  forEachTask(query, workers.size(), [&](size_t index) {
    if (exhausted)
      return;
    runWorker(index);
    if (workers[index] && workers[index]->isExhausted())
      exhausted = true;
  });
  query.throwIfStopped();
  return exhausted;
}

void PipelineRun::runWorker(unsigned index) {
  std::unique_ptr<Worker> &worker = workers[index];
  try {
    if (!worker)
      worker = std::make_unique<Worker>(query, index, *source, output,
                                        firstPosition);
  } catch (...) {
    query.failWithCurrentException();
    return;
  }
  worker->operands = pipeline.operands.data();
  worker->joins = joins.data();
  if (query.profile)
    worker->counters = query.profile->counts[index].data();

  const abi::Outcome outcome = pipeline.function(worker.get());
  if (outcome == abi::kStopped)
    return;
  const Error &error = pipeline.errors[outcome - abi::kFirstError];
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
