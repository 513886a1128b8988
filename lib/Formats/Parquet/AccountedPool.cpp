#include "AccountedPool.h"

namespace plait::formats {

Buffer AccountedPool::take(size_t size) {
  const auto fit = std::ranges::find_if(spare, [&](const Buffer &buffer) {
    return size <= buffer.size() && buffer.size() <= 2 * size;
  });
  if (fit != spare.end()) {
    Buffer buffer = std::move(*fit);
    spare.erase(fit);
    return buffer;
  }
  // Keeping no more than were lent at once bounds what is held for nothing.
  if (spare.size() > lent.size())
    spare.erase(spare.begin());
  // The next page is likely to be about as large.
  return {memory, size + size / 8};
}

arrow::Status AccountedPool::Allocate(int64_t size, int64_t, uint8_t **out) {
  try {
    Buffer buffer = take(size);
    spare.reserve(spare.size() + lent.size() + 1);
    *out = buffer.data<uint8_t>();
    lent.emplace(*out, std::move(buffer));
  } catch (const std::exception &failure) {
    return arrow::Status::IOError(failure.what());
  }
  counts.DidAllocateBytes(size);
  return arrow::Status::OK();
}

arrow::Status AccountedPool::Reallocate(int64_t oldSize, int64_t newSize,
                                        int64_t alignment, uint8_t **bytes) {
  if (static_cast<size_t>(newSize) <= lent.at(*bytes).size()) {
    counts.DidReallocateBytes(oldSize, newSize);
    return arrow::Status::OK();
  }
  uint8_t *old = *bytes;
  ARROW_RETURN_NOT_OK(Allocate(newSize, alignment, bytes));
  std::memcpy(*bytes, old, oldSize);
  Free(old, oldSize, alignment);
  return arrow::Status::OK();
}

void AccountedPool::Free(uint8_t *bytes, int64_t size, int64_t) {
  spare.push_back(std::move(lent.extract(bytes).mapped()));
  counts.DidFreeBytes(size);
}

} // namespace plait::formats
