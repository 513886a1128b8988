#pragma once

#include "plait/Support/Memory.h"

#include <arrow/memory_pool.h>

#include <unordered_map>

namespace plait::formats {

/// Charges Arrow's allocations to an account. Arrow asks for a new buffer for
/// every page, so freed ones are kept for the next. For one thread.
class AccountedPool final : public arrow::MemoryPool {
public:
  explicit AccountedPool(MemoryAccount &memory) : memory(memory) {}

  arrow::Status Allocate(int64_t size, int64_t alignment,
                         uint8_t **out) override;
  arrow::Status Reallocate(int64_t oldSize, int64_t newSize, int64_t alignment,
                           uint8_t **bytes) override;
  void Free(uint8_t *bytes, int64_t size, int64_t alignment) override;

  int64_t bytes_allocated() const override { return counts.bytes_allocated(); }
  int64_t total_bytes_allocated() const override {
    return counts.total_bytes_allocated();
  }
  int64_t num_allocations() const override { return counts.num_allocations(); }
  std::string backend_name() const override { return "plait"; }

private:
  Buffer take(size_t size);

  MemoryAccount &memory;
  std::unordered_map<uint8_t *, Buffer> lent;
  /// The oldest comes first.
  std::vector<Buffer> spare;
  arrow::internal::MemoryPoolStats counts;
};

} // namespace plait::formats
