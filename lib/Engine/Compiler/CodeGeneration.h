#pragma once

#include "PlanAssembler.h"
#include "plait/Plait.h"

namespace plait::engine {

/// Lowers each pipeline of a plan, and has LLVM compile them side by side.
Expected<std::vector<PipelineCode>> generateCode(mlir::operate::PlanOp plan,
                                                 mlir::SymbolTable &functions,
                                                 bool useCache);

/// Compiles the sections that an adaptation makes of one pipeline.
Expected<std::vector<PipelineCode>>
generateSections(mlir::operate::RunOp run, const Adaptation &adaptation,
                 bool useCache);

/// The LLVM IR or assembly of a module of the `llvm` dialect, optimised as a
/// pipeline over this many rows would be.
Expected<std::string> printCode(mlir::ModuleOp module, uint64_t rows,
                                Stage stage);

} // namespace plait::engine
