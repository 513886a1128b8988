#ifndef PLAIT_OPERATE_PASSES_TD
#define PLAIT_OPERATE_PASSES_TD

include "mlir/Pass/PassBase.td"

def PushFiltersIntoScans : Pass<"operate-push-filters", "ModuleOp"> {
  let summary = "Lets scans drop rows before they widen them";
  let description = [{
    Expects pipelines as `convert-rel-to-operate` makes them.

    Where a filter follows a table's scan, moves the conditions that
    `sql::matchScanFilter` accepts into the `operate.scanInit`. Where a probe
    drops the rows that lack a partner, and an integer key is a column of the table,
    hands the join to the scan as well. The scan then delivers only the columns
    that the rest of the pipeline reads.
  }];
}

#endif // PLAIT_OPERATE_PASSES_TD
