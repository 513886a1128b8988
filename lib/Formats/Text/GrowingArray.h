#pragma once

#include "plait/Support/Memory.h"

#include <span>

namespace plait::formats {

/// A vector of plain values that is charged to an account, leaves new elements
/// uninitialised, and has a `Buffer`'s spare bytes at its end.
template <typename T>
class GrowingArray {
public:
  explicit GrowingArray(MemoryAccount &memory) : memory(&memory) {}

  T *data() const { return buffer.template data<T>(); }
  size_t size() const { return count; }
  T &operator[](size_t index) const { return data()[index]; }

  /// Makes room for `more` elements, and gives the place of the first.
  T *room(size_t more) {
    if ((count + more) * sizeof(T) > buffer.size()) {
      Buffer larger(*memory,
                    std::max((count + more) * sizeof(T), 2 * buffer.size()));
      std::copy_n(data(), count, larger.data<T>());
      buffer = std::move(larger);
    }
    return data() + count;
  }
  /// Ends the array at a place within its room.
  void endAt(const T *end) { count = end - data(); }
  void clear() { count = 0; }

  void append(std::span<const T> values) {
    endAt(std::copy_n(values.data(), values.size(), room(values.size())));
  }
  void push(const T &value) {
    *room(1) = value;
    ++count;
  }

private:
  MemoryAccount *memory;
  Buffer buffer;
  size_t count = 0;
};

using Bytes = GrowingArray<char>;

inline std::string_view viewOf(const Bytes &bytes) {
  return {bytes.data(), bytes.size()};
}

} // namespace plait::formats
