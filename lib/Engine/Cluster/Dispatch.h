#pragma once

#include "../OpenFiles.h"
#include "../Settings.h"
#include "../UserFunctions.h"
#include "Exchange.h"
#include "Fragments.h"

namespace plait::cluster {

/// The client's side of one query on a cluster. Methods throw `Error`.
class Dispatch {
public:
  /// What it borrows from the connection, while the statement is compiled.
  struct Client {
    std::shared_ptr<Scheduler> scheduler;
    engine::Compiler &compiler;
    const engine::Settings &settings;
    const engine::UserFunctions &functions;
    engine::OpenFiles &files;
    std::shared_ptr<MemoryAccount> memory;
    runtime::CancelWatch cancel;
    Timings &timings;
  };

  /// Why a query had better run in the client alone; nothing if it had not.
  static std::optional<std::string>
  reasonToStay(const frontend::BoundQuery &query,
               const engine::OpenFiles &files,
               const engine::UserFunctions &functions);

  /// Settles the types of the files, and cuts the query.
  Dispatch(Client borrowed, frontend::BoundQuery query);

  /// The plan of the client's part. Running it runs the others, and fills
  /// `reports` unless that is null.
  std::shared_ptr<const runtime::Plan>
  compile(Scheduler::Reports *reports = nullptr) &&;

  /// The fragments, from the first to run.
  struct Drawing {
    std::string title;
    engine::Explanation plan;
  };
  std::vector<Drawing> draw() const;

private:
  class Run;

  std::vector<std::string> titles() const;
  Attachments attachmentsOf(const frontend::BoundQuery &query) const;
  /// Nothing for files, and for a table of the client's.
  std::optional<size_t> producerOf(const FragmentPlan::Source &source) const;
  std::vector<Fragment::Input> inputsOf(const FragmentPlan &plan,
                                        size_t part) const;

  Client client;
  TableSet tables;
  std::vector<FragmentPlan> plans;
};

} // namespace plait::cluster
