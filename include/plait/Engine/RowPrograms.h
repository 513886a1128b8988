#pragma once

#include "plait/Engine/Program.h"
#include "plait/Support/RecentCache.h"

#include <mutex>

namespace plait::engine {

/// Runs a tabular model on a matrix as a query would: a SIMD lane to a row,
/// with one piece of code for any number of rows. Thread-safe; never throws.
class RowPrograms {
public:
  explicit RowPrograms(onnx::ModelPtr model) : model(std::move(model)) {}

  /// Takes what `Program::compile` does. Null unless the model is known to
  /// treat each row alone, and would be faster so.
  ProgramPtr find(const std::vector<model::Array> &inputs,
                  const std::vector<size_t> &outputs);

  struct Scorer;

private:
  static constexpr size_t kMostScorers = 8;

  onnx::ModelPtr model;
  std::mutex mutex;
  RecentCache<std::shared_ptr<const Scorer>> scorers{kMostScorers};
};

} // namespace plait::engine
