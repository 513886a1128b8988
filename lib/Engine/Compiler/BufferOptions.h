#pragma once

#include "plait/Dialect/Operate/IR/Operate.h"
#include "plait/Runtime/Plan.h"

/// Describes buffers to the runtime, which knows columns by their position.
namespace plait::engine {

runtime::Formats formatsOf(llvm::ArrayRef<mlir::operate::SlotAttr> slots);
runtime::BufferOptions describeBuffer(mlir::operate::BufferInitOp init);
runtime::WindowOptions describeWindow(mlir::operate::WindowInitOp init);

} // namespace plait::engine
