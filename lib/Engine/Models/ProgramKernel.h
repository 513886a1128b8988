#pragma once

#include "plait/Catalog/UserFunction.h"
#include "plait/Engine/Program.h"

namespace plait::engine {

/// A kernel for a query, which runs a large model's `program` on each row. The
/// program computes the outputs that are set in `isRead`.
KernelPtr kernelOfProgram(const std::string &name, ProgramPtr program,
                          const RowModel &row,
                          std::span<const ModelArgument> passed,
                          const std::vector<bool> &isRead);

} // namespace plait::engine
