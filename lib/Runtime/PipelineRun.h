#pragma once

#include "Worker.h"
#include "plait/Runtime/Plan.h"

namespace plait::runtime {

/// A pipeline that has started: its source, and a worker for each thread.
class PipelineRun {
public:
  /// The first of `sections` reads `source`, the last feeds `output`, and
  /// `WaitingRows` lie between them.
  PipelineRun(Query &query, std::span<const Plan::Code> sections,
              std::unique_ptr<Scan> source,
              std::vector<const abi::JoinTable *> joins, State *output,
              uint64_t firstPosition);

  /// Calls the pipeline's code on every worker, and says whether they reached
  /// the end of the source. Throws `Error`.
  bool run();

  /// One past the last position that any worker has read.
  uint64_t endPosition() const;

private:
  bool runSection(State *target);
  void runWorker(unsigned index, State *target);

  Query &query;
  /// Those that have not ended.
  std::span<const Plan::Code> sections;
  /// What `source` reads after the first section.
  std::unique_ptr<State> waiting;
  std::unique_ptr<Scan> source;
  std::vector<const abi::JoinTable *> joins;
  State *output;
  uint64_t firstPosition;
  std::vector<std::unique_ptr<Worker>> workers;
};

} // namespace plait::runtime
