#ifndef PLAIT_AI_PASSES_TD
#define PLAIT_AI_PASSES_TD

include "mlir/Pass/PassBase.td"

def DropUnused : Pass<"ai-drop-unused", "ModuleOp"> {
  let summary = "Erases all that no result of a function depends on";
  let description = [{
    Unlike canonicalization, it also erases an op that holds a `cf.assert`: an
    index that is out of range matters only if its element does.
  }];
}

#endif // PLAIT_AI_PASSES_TD
