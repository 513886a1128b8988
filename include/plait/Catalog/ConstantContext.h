#pragma once

#include "plait/Catalog/Function.h"

#include <deque>
#include <string>

namespace plait {

/// Runs kernels outside a query, as planning does on constants.
class ConstantContext final : public KernelContext {
public:
  char *allocate(size_t size) noexcept override {
    // A larger result is left for the query, whose memory is accounted for.
    if (size > kMaxResultSize) {
      fail("the result is too large for a constant");
      return nullptr;
    }
    return results.emplace_back(size, '\0').data();
  }
  void fail(std::string message) noexcept override {
    failure = std::move(message);
  }

  /// The message of the last kernel that failed.
  const std::string &error() const { return failure; }

private:
  static constexpr size_t kMaxResultSize = size_t{1} << 20;

  std::deque<std::string> results;
  std::string failure;
};

} // namespace plait
