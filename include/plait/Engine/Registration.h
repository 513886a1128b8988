#pragma once

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace plait {

/// Our dialects, and the upstream ones that our passes produce.
void registerDialects(mlir::DialectRegistry &registry);

/// Gives our passes and pipelines their command-line names.
void registerPasses();

} // namespace plait
