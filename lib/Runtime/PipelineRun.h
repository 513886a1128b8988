#pragma once

#include "Worker.h"
#include "plait/Runtime/Plan.h"

namespace plait::runtime {

/// A pipeline that has started: its source, and a worker for each thread.
class PipelineRun {
public:
  PipelineRun(Query &query, const Plan::Pipeline &pipeline,
              std::unique_ptr<Scan> source,
              std::vector<const abi::JoinTable *> joins, State *output,
              uint64_t firstPosition);

  /// Calls the pipeline's code on every worker, and says whether they reached
  /// the end of the source. Throws `Error`.
  bool run();

  /// One past the last position that any worker has read.
  uint64_t endPosition() const;

private:
  void runWorker(unsigned index);

  Query &query;
  const Plan::Pipeline &pipeline;
  std::unique_ptr<Scan> source;
  std::vector<const abi::JoinTable *> joins;
  State *output;
  uint64_t firstPosition;
  std::vector<std::unique_ptr<Worker>> workers;
};

} // namespace plait::runtime
