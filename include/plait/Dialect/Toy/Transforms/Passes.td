#ifndef PLAIT_TOY_PASSES_TD
#define PLAIT_TOY_PASSES_TD

include "mlir/Pass/PassBase.td"

def InlineCalls : Pass<"toy-inline", "ModuleOp"> {
  let summary = "Inlines every call, which specialises the callee";
  let description = [{
    Leaves only the public functions, without calls. Unlike `--inline`, it
    erases nothing that inference should check, and it refuses recursion and a
    program that grows past the limits.
  }];
}

def InferShapes : Pass<"toy-infer-shapes", "ModuleOp"> {
  let summary = "Gives every tensor a static shape";
  let description = [{
    Expects public functions without calls, whose parameters have shapes.
    Produces ones without casts or structs. It folds numbers as it goes, since
    they decide shapes. Shapes that do not fit are reported here.
  }];
}

#endif // PLAIT_TOY_PASSES_TD
