#pragma once

#include "plait/Catalog/Table.h"
#include "plait/Dialect/Operate/IR/Pipeline.h"
#include "plait/Runtime/Plan.h"

/// Describes buffers to the runtime, which knows columns by their position.
namespace plait::engine {

runtime::Formats formatsOf(llvm::ArrayRef<mlir::operate::SlotAttr> slots);
runtime::BufferOptions describeBuffer(mlir::operate::BufferInitOp init);
runtime::WindowOptions describeWindow(mlir::operate::WindowInitOp init);

/// Where a scan of `table` feeds each of its rows to a sort with a limit, which
/// of them can be among the first.
std::optional<Leaders> leadersOf(const mlir::operate::Pipeline &pipeline,
                                 const Schema &table);

} // namespace plait::engine
