#pragma once

#include "plait/Runtime/Plan.h"

#include <deque>
#include <map>

namespace plait::runtime {

class PipelineRun;

/// One run of a plan, on the threads of the caller's TBB arena. Methods throw
/// `Error`, after which the run is over.
class Execution {
public:
  Execution(std::shared_ptr<const Plan> plan, std::unique_ptr<Query> query);
  ~Execution();

  /// Runs until about `wanted` more rows are ready, and gives them. Their
  /// columns are those of the result's buffer. Gives none only at the end.
  std::vector<ChunkPtr> fetch(uint64_t wanted = UINT64_MAX);

  /// To be called before the first `fetch`. The profile outlives the run.
  void measure(Profile &profile) { query->profile = &profile; }

  void reportProgressTo(std::atomic<double> &target) {
    query->progress.reportTo(target);
  }

  /// Runs to the end, and appends the result to a table.
  void writeTo(storage::TableBuilder &table);

private:
  struct StateSlot {
    std::unique_ptr<State> state;
    bool finished = false;
    /// Whether it is a hash table in place of an array that was too large.
    bool hashesGroups = false;
    /// The last pipeline that has fed it.
    const Plan::Pipeline *feeder = nullptr;
    /// Morsels of the next pipeline that feeds the state count from here.
    uint64_t nextPosition = 0;
    /// After this step the state is freed.
    size_t lastReader = SIZE_MAX;
  };

  State &stateAt(size_t index);
  State &finishedState(size_t index);
  RowBuffer &result();
  std::unique_ptr<Scan> openSource(const Plan::Pipeline &pipeline);
  std::vector<ChunkPtr> takeRows(size_t buffer);
  /// The rows of the result that settle next; none only at the end.
  std::vector<ChunkPtr> computeRows(uint64_t wanted);
  void start(const Plan::Pipeline &pipeline);
  /// Whether the pipeline may well stop long before the end of its source.
  bool stopsEarly(const Plan::Pipeline &pipeline) const;
  std::span<const Plan::Code> codeFor(const Plan::Pipeline &pipeline,
                                      const Adaptation &adaptation);
  /// Runs the current step until it ends or pauses.
  void advance();
  // These say whether the step has ended.
  bool run(const Plan::Pipeline &pipeline);
  bool run(const Plan::Recursion &recursion);

  std::shared_ptr<const Plan> plan;
  std::unique_ptr<Query> query;
  std::vector<StateSlot> states;
  size_t current = 0;
  /// Kept for the later rounds of a recursion.
  std::map<std::pair<const Plan::Pipeline *, Adaptation>,
           std::vector<Plan::Code>>
      adapted;
  std::unique_ptr<PipelineRun> running;
  /// Rows of the result that have not been fetched.
  std::deque<ChunkPtr> ready;
};

} // namespace plait::runtime
