#pragma once

#include "plait/Frontend/Sql/Frontend.h"

#include "mlir/IR/MLIRContext.h"

#include <mutex>

namespace plait::engine {

/// A running query may come back to its IR, on any thread, so all that use a
/// context hold its mutex. Binding can run a query.
struct SharedContext {
  mlir::MLIRContext mlir{mlir::MLIRContext::Threading::DISABLED};
  std::recursive_mutex mutex;
};

/// A query in the `operate` dialect, which its plan keeps in order to adapt
/// pipelines to a shortage of memory.
struct KeptQuery {
  std::shared_ptr<SharedContext> context;
  frontend::BoundQuery query;
  bool usesCodeCache = true;
};

} // namespace plait::engine
