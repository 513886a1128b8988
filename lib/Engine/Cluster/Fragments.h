#pragma once

#include "plait/Engine/Compiler.h"
#include "plait/Formats/FileParts.h"

/// Takes fragments out of a query, into bytecode, and out of that again.
namespace plait::cluster {

/// What a query takes along to a worker.
struct Attachments {
  /// By the names of their tables.
  std::map<std::string, formats::SettledFiles, std::less<>> files;
  /// By the names of their kernels.
  std::map<std::string, KernelOrigin, std::less<>> kernels;
  /// By the names that `kernels` give them.
  std::map<std::string, UserFunctionPtr, std::less<>> functions;
  bool usesCodeCache = true;
  bool usesFileCache = true;
};

/// A `cluster.fragment`, or the query that reads the last of them.
struct FragmentPlan {
  /// A table that it scans, whole or split.
  struct Source {
    /// Its key among the `tables` of `query`.
    std::string key;
    std::string table;
    bool isSplit = false;
    /// Has the types of the columns that are read.
    Schema schema;
  };

  std::string name;
  size_t parts = 1;
  bool isClients = false;
  /// The positions in `query.schema` of the columns that choose a row's bucket.
  std::vector<size_t> keys;
  size_t buckets = 1;
  std::string reason;
  std::vector<Source> sources;
  /// Optimised. Its tables are still to be filled in, and on a worker its
  /// kernels.
  frontend::BoundQuery query;
  /// Of a fragment for workers, on the client.
  std::string bytecode;
};

struct Cutting {
  size_t workers = 1;
  uint64_t broadcastLimit = 0;
};

/// Optimises a query and cuts it. The last plan is the client's, and gives the
/// result.
Expected<std::vector<FragmentPlan>> cutQuery(engine::Compiler &compiler,
                                             frontend::BoundQuery query,
                                             const Attachments &attachments,
                                             Cutting cutting);

/// Fills `attachments` too, whose functions have only their definitions.
Expected<FragmentPlan> readFragment(engine::Compiler &compiler,
                                    std::string_view bytecode,
                                    Attachments &attachments);

/// Tells the scans of a fragment that has been read what its `tables` know, and
/// its calls the names that its `kernels` have here.
void adaptToWorker(engine::Compiler &compiler, frontend::BoundQuery &query);

// In Attachments.cpp.

/// Adds ops for the attachments that `query` uses to `module`.
void attach(const Attachments &attachments, mlir::Operation *query,
            mlir::ModuleOp module);
/// Takes them out again.
Attachments detach(mlir::ModuleOp module);

} // namespace plait::cluster
