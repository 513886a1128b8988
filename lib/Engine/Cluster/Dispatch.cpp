#include "Dispatch.h"

#include "plait/Formats/ArrowInterop.h"
#include "plait/Support/Stopwatch.h"
#include "plait/Support/Throwing.h"

#include <arrow/c/abi.h>

#include <format>

namespace plait::cluster {

/// What outlives the compilation. It runs once the client's plan asks for rows,
/// which for a query is after the connection's lock is released.
class Dispatch::Run {
public:
  struct Local {
    size_t fragment = 0;
    std::shared_ptr<const runtime::Plan> plan;
    Schema schema;
    std::vector<size_t> keys;
  };

  Run(const Client &client, Scheduler::Reports *reports)
      : scheduler(client.scheduler), memory(client.memory),
        cancel(client.cancel), threads(client.settings.threads->count()),
        tempDirectory(client.settings.tempDirectory), reports(reports) {}

  /// Runs every fragment, and gives the rows of the last.
  std::shared_ptr<const Table> finish() {
    for (const auto &[fragment, plan, schema, keys] : locals) {
      runtime::Execution execution(
          plan, std::make_unique<runtime::Query>(memory, cancel, threads,
                                                 tempDirectory));
      job[fragment].output =
          Output(divideRows(execution, schema, keys, job[fragment].buckets));
    }
    ArrowArrayStream result{};
    try {
      scheduler->run(
          job, [this] { return cancel.isCancelled(); }, &result, reports);
    } catch (const Error &) {
      cancel.throwIfCancelled();
      throw;
    }
    return formats::importArrow(&result);
  }

  /// Of a fragment that the client has run.
  std::shared_ptr<const Table> rowsOf(size_t fragment) const {
    ArrowArrayStream rows{};
    job[fragment].output->exportBucket(0, &rows);
    return formats::importArrow(&rows);
  }

  Job job;
  std::vector<Local> locals;

private:
  std::shared_ptr<Scheduler> scheduler;
  std::shared_ptr<MemoryAccount> memory;
  runtime::CancelWatch cancel;
  unsigned threads;
  std::string tempDirectory;
  Scheduler::Reports *reports;
};

std::optional<std::string>
Dispatch::reasonToStay(const frontend::BoundQuery &query,
                       const engine::OpenFiles &files,
                       const engine::UserFunctions &functions) {
  constexpr double kRowsWorthSending = 1e7;
  // Nothing that a worker is sent may make it load a library.
  for (const auto &[name, recipe] : query.kernels)
    if (functions.find(recipe.origin.function)->definition.source.empty())
      return "it calls a plugin's function";
  std::optional<double> inFiles;
  double inMemory = 0;
  for (const auto &[name, table] : query.tables)
    if (files.find(*table))
      inFiles = inFiles.value_or(0) + table->estimateRows();
    else
      inMemory += table->estimateRows();
  if (!inFiles)
    return "it reads no files";
  if (inMemory > std::max(*inFiles, kRowsWorthSending))
    return "most of its rows are in the client's memory";
  return std::nullopt;
}

Dispatch::Dispatch(Client borrowed, frontend::BoundQuery query)
    : client(std::move(borrowed)), tables(query.tables) {
  const Stopwatch watch(client.timings.planning);
  if (client.files.areGuessed())
    client.files.confirmTypes();
  const Attachments attachments = attachmentsOf(query);
  const Cutting cutting{std::max<size_t>(client.scheduler->countWorkers(), 1),
                        client.settings.broadcastLimit};
  plans = valueOrThrow(
      cutQuery(client.compiler, std::move(query), attachments, cutting));
}

Attachments Dispatch::attachmentsOf(const frontend::BoundQuery &query) const {
  Attachments attachments{.usesCodeCache = client.settings.codeCache,
                          .usesFileCache = client.settings.fileCache};
  for (const auto &[name, table] : query.tables)
    if (const formats::FileSet *files = client.files.find(*table))
      attachments.files[name] = formats::describeFiles(*files);
  for (const auto &[name, recipe] : query.kernels) {
    KernelOrigin &origin = attachments.kernels[name] = recipe.origin;
    const UserFunctionPtr function = client.functions.find(origin.function);
    origin.function = function->definition.name;
    attachments.functions[origin.function] = function;
  }
  return attachments;
}

std::optional<size_t>
Dispatch::producerOf(const FragmentPlan::Source &source) const {
  const auto found = std::ranges::find(plans.begin(), plans.end() - 1,
                                       source.table, &FragmentPlan::name);
  if (found == plans.end() - 1)
    return std::nullopt;
  return found - plans.begin();
}

std::vector<Fragment::Input> Dispatch::inputsOf(const FragmentPlan &plan,
                                                size_t part) const {
  std::vector<Fragment::Input> inputs;
  for (const FragmentPlan::Source &source : plan.sources) {
    const std::optional<size_t> index = producerOf(source);
    if (!index)
      continue;
    const FragmentPlan &producer = plans[*index];
    const bool isHashed = !producer.keys.empty();
    const formats::Part share = source.isSplit && !isHashed
                                    ? formats::Part{part, plan.parts}
                                    : formats::Part();
    Fragment::Input &pieces = inputs.emplace_back();
    for (size_t from = share.begin(producer.parts);
         from < share.end(producer.parts); ++from)
      pieces.push_back({*index, from, isHashed ? part : 0});
  }
  return inputs;
}

std::shared_ptr<const runtime::Plan>
Dispatch::compile(Scheduler::Reports *reports) && {
  const auto run = std::make_shared<Run>(client, reports);
  const auto compileLocally = [&](FragmentPlan &plan, const auto &fetchOf) {
    for (const FragmentPlan::Source &source : plan.sources) {
      const std::optional<size_t> producer = producerOf(source);
      plan.query.tables[source.key] =
          producer ? std::make_shared<ReceivedTable>(source.schema,
                                                     fetchOf(*producer))
                   : tables.at(source.table);
    }
    return valueOrThrow(client.compiler.compile(
        std::move(plan.query), client.settings.codeCache, client.timings));
  };

  for (FragmentPlan &plan : std::span(plans).first(plans.size() - 1)) {
    Fragment fragment{.bytecode = std::move(plan.bytecode),
                      .buckets = plan.buckets};
    if (plan.isClients) {
      Run::Local local{run->job.size(), nullptr, plan.query.schema, plan.keys};
      // The run owns this plan, and so outlives it.
      local.plan = compileLocally(plan, [&](size_t producer) {
        return std::bind_front(&Run::rowsOf, run.get(), producer);
      });
      run->locals.push_back(std::move(local));
    } else {
      for (size_t part = 0; part < plan.parts; ++part)
        fragment.parts.push_back(inputsOf(plan, part));
    }
    run->job.push_back(std::move(fragment));
  }
  return compileLocally(
      plans.back(), [&](size_t) { return std::bind_front(&Run::finish, run); });
}

static std::string titleOf(const FragmentPlan &plan) {
  std::string title =
      std::format("F{} runs on {}", plan.name.substr(1),
                  plan.isClients   ? "the client"
                  : plan.parts > 1 ? std::format("{} workers", plan.parts)
                                   : "one worker");
  if (!plan.reason.empty())
    title += std::format(" ({})", plan.reason);
  for (const size_t &key : plan.keys)
    title += (&key == plan.keys.data() ? ", partitioned by " : ", ") +
             plan.query.schema[key].name;
  return title;
}

std::vector<std::string> Dispatch::titles() const {
  std::vector<std::string> all;
  for (const FragmentPlan &plan : std::span(plans).first(plans.size() - 1)) {
    const auto takesWhole = [&](const FragmentPlan &reader) {
      return reader.parts > 1 &&
             std::ranges::any_of(reader.sources, [&](const auto &source) {
               return source.table == plan.name && !source.isSplit;
             });
    };
    all.push_back(titleOf(plan) + (std::ranges::any_of(plans, takesWhole)
                                       ? ", broadcast"
                                       : ""));
  }
  return all;
}

std::vector<Dispatch::Drawing> Dispatch::draw() const {
  std::vector<std::string> all = titles();
  if (all.empty())
    all.emplace_back("The query runs on the client (it reads no files)");
  std::vector<Drawing> drawings;
  const auto lock = client.compiler.lockContext();
  for (std::string &title : all) {
    frontend::BoundQuery copy{
        .module = plans[drawings.size()].query.module.get().clone(),
        .isOptimized = true};
    drawings.push_back({std::move(title),
                        valueOrThrow(client.compiler.explain(std::move(copy),
                                                             client.timings))});
  }
  return drawings;
}

} // namespace plait::cluster
