#pragma once

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace plait {

/// Our dialects, and the upstream ones that our passes produce.
void registerDialects(mlir::DialectRegistry &registry);

/// Toy, and all below it. A query's context does without them.
void registerTensorDialects(mlir::DialectRegistry &registry);

/// Gives our passes and pipelines, and MLIR's general ones, their command-line
/// names.
void registerPasses();

} // namespace plait
