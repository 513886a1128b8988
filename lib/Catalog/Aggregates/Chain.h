#pragma once

#include "plait/Catalog/Aggregate.h"

#include <utility>

namespace plait::aggregates {

/// The bytes that a group has gathered, as a chain of segments, so that merging
/// needs no memory. It starts as zeros.
class Chain {
public:
  /// Bytes of one morsel, which follow this header.
  struct Segment {
    Segment *earlier;
    uint64_t morsel;
    uint32_t size;
    uint32_t capacity;

    char *bytes() { return reinterpret_cast<char *>(this + 1); }
  };

  bool empty() const { return latest == nullptr; }

  /// Room for `size` more bytes, side by side. Null if memory ran out.
  char *extend(KernelContext &context, uint64_t morsel, size_t size) {
    if (!hasRoom(morsel, size) && !grow(context, morsel, size))
      return nullptr;
    return latest->bytes() + std::exchange(latest->size, latest->size + size);
  }
  /// Whether `extend` would go on in the last segment.
  bool hasRoom(uint64_t morsel, size_t size) const {
    return latest && latest->morsel == morsel &&
           size <= latest->capacity - latest->size;
  }

  /// Spoils `later`.
  void merge(const Chain &later);
  bool relocate(KernelContext &context);

  /// The bytes of each segment, in their source's order. The list lasts until
  /// this thread's next call. Throws if memory runs out.
  std::span<const std::string_view> pieces() const;

private:
  bool grow(KernelContext &context, uint64_t morsel, size_t size);

  Segment *latest;
  Segment *earliest;
};

} // namespace plait::aggregates
