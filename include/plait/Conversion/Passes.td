#ifndef PLAIT_CONVERSION_PASSES_TD
#define PLAIT_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertRelToOperate : Pass<"convert-rel-to-operate", "ModuleOp"> {
  let summary = "Cuts a query into pipelines";
  let description = [{
    Expects a `rel.query` without lateral joins or DISTINCT aggregates, as
    `rel-optimize` leaves it. Produces a function for each pipeline, one to merge
    each aggregation, and an `operate.plan`.

    A pipeline runs from a scan up the probe sides of joins, until an operator
    needs all of its input. What is certain of each stored column goes into the
    schema of its state. The rows of an operator that has the attribute
    `operate.counter` pass an `operate.countRows`.
  }];
  let dependentDialects = ["func::FuncDialect", "operate::OperateDialect",
                           "scf::SCFDialect"];
}

def ConvertOperateToLLVM : Pass<"convert-operate-to-llvm", "ModuleOp"> {
  let summary = "Fuses each pipeline into a loop over rows";
  let description = [{
    Expects an `operate.plan` and its functions. Produces only `llvm` functions,
    which follow the ABI of `plait/Catalog/Abi.h`.

    Literals become loads from the worker's operands, and errors become numbers
    that the function returns. So queries that differ only in those share code.
  }];
  let dependentDialects = ["LLVM::LLVMDialect"];
}

#endif // PLAIT_CONVERSION_PASSES_TD
