#ifndef PLAIT_CLUSTER_PASSES_TD
#define PLAIT_CLUSTER_PASSES_TD

include "mlir/Pass/PassBase.td"

def CutFragments : Pass<"cluster-cut-fragments", "::mlir::ModuleOp"> {
  let summary = "Cuts a query into fragments that workers run";
  let description = [{
    Takes an optimised `rel.query` that reads no dictionary codes, beside a
    `cluster.files` for each table that workers can read. Moves its operators
    into `cluster.fragment`s, each before those that read it. What stays is the
    client's scan of the last one; a query that reads no files stays whole.

    An operator runs in the parts of its input wherever it can. Otherwise its
    input becomes a fragment, whose rows are gathered, broadcast or hashed.
  }];
  let options = [
    Option<"workers", "workers", "int64_t", "2", "The most parts of a fragment">,
    Option<"broadcastLimit", "broadcast-limit", "uint64_t", "16000000",
           "The bytes up to which every worker is sent a join's whole side">
  ];
  let dependentDialects = ["::mlir::cluster::ClusterDialect"];
}

#endif // PLAIT_CLUSTER_PASSES_TD
