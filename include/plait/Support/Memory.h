#pragma once

#include "plait/Support/Datum.h"

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

namespace plait {

class SparePages;
class SpillSpace;

/// Holds memory that could be made again, and so gives way to any other use.
class MemoryCache {
public:
  virtual ~MemoryCache() = default;

  /// The bytes that `giveWay` could free now.
  virtual size_t idleBytes() const noexcept = 0;
  /// Frees at least so many bytes, or all that it can. Called by any thread, in
  /// the middle of an allocation.
  virtual void giveWay(size_t bytes) noexcept = 0;
};

/// Counts the bytes in use, and refuses those past the limit. A connection has
/// one account; each query and each table has its own beneath it.
class MemoryAccount {
public:
  explicit MemoryAccount(std::shared_ptr<MemoryAccount> parent = nullptr);
  ~MemoryAccount();

  void setLimit(size_t bytes) { maximum = bytes; }
  size_t limit() const { return maximum; }
  size_t used() const { return current; }
  size_t peak() const { return highest; }

  /// How much more could be charged, here and above, once caches have given
  /// way.
  size_t available() const;

  /// Whether `available` is at least `bytes`.
  bool hasRoom(size_t bytes) const;

  /// Sends to `space`, uncharged, each buffer that would leave less than
  /// `reserve` available. Set it before the account is used.
  void spillTo(std::shared_ptr<SpillSpace> space, size_t reserve) {
    spillSpace = std::move(space);
    spillReserve = reserve;
  }

  /// Names the cache to ask before a charge is refused. Set it before the
  /// account is shared between threads.
  void setCache(std::weak_ptr<MemoryCache> held) { cache = std::move(held); }

  /// Throws `Error` if this account or one above it would pass its limit.
  void charge(size_t bytes);
  void refund(size_t bytes) noexcept;

private:
  friend class Buffer;

  /// False where the bytes should spill instead.
  bool chargeUnlessSpilled(size_t bytes);

  std::shared_ptr<MemoryAccount> parent;
  std::shared_ptr<SpillSpace> spillSpace;
  size_t spillReserve = 0;
  /// One for the whole tree of accounts.
  std::shared_ptr<SparePages> spare;
  std::weak_ptr<MemoryCache> cache;
  std::atomic<size_t> maximum = SIZE_MAX;
  std::atomic<size_t> current = 0;
  std::atomic<size_t> highest = 0;
};

/// Bytes charged to an account, which must outlive them. All memory that grows
/// with the data is a `Buffer`.
class Buffer {
public:
  /// A buffer starts at a multiple of this, and is followed by as many spare
  /// bytes, so that SIMD code may read and write whole vectors at its end.
  static constexpr size_t kAlignment = 64;

  Buffer() = default;
  /// The bytes are not initialised. Throws `Error` when memory runs out.
  Buffer(MemoryAccount &account, size_t size) : Buffer(account, size, false) {}
  static Buffer zeroed(MemoryAccount &account, size_t size) {
    return {account, size, true};
  }

  Buffer(Buffer &&other) noexcept { swap(other); }
  Buffer &operator=(Buffer &&other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer();

  size_t size() const { return length; }
  /// Whether the bytes lie in a `SpillSpace`.
  bool isSpilled() const { return spilled; }
  template <typename T = std::byte>
  T *data() const {
    return static_cast<T *>(bytes);
  }

private:
  Buffer(MemoryAccount &account, size_t size, bool zeroed);

  void swap(Buffer &other) noexcept {
    std::swap(account, other.account);
    std::swap(bytes, other.bytes);
    std::swap(length, other.length);
    std::swap(spilled, other.spilled);
  }

  MemoryAccount *account = nullptr;
  void *bytes = nullptr;
  size_t length = 0;
  bool spilled = false;
};

/// Hands out unaligned bytes that all die together. For one thread.
class Arena {
public:
  explicit Arena(MemoryAccount &account) : account(&account) {}

  char *allocate(size_t size) {
    if (size > static_cast<size_t>(end - next))
      grow(size);
    return std::exchange(next, next + size);
  }

  /// The same string, no longer depending on the bytes that it points at.
  StringView keep(const StringView &text) {
    if (text.isInline())
      return text;
    char *copy = allocate(text.size());
    std::memcpy(copy, text.data(), text.size());
    return StringView({copy, text.size()});
  }

  /// What `rewind` can come back to.
  char *mark() const { return next; }
  /// Reuses the room of allocations since a mark, as far as the last block
  /// goes.
  void rewind(char *mark) {
    if (blocks.empty())
      return;
    char *start = blocks.back().data<char>();
    next = std::less()(mark, start) || std::less()(end, mark) ? start : mark;
  }

  /// Forgets all allocations, and keeps the last block for the next ones.
  void reset();

private:
  void grow(size_t size);

  MemoryAccount *account;
  std::vector<Buffer> blocks;
  char *next = nullptr;
  char *end = nullptr;
};

/// Reads `4GB`, `512 MiB` or a count of bytes. Throws `Error`.
size_t parseByteSize(std::string_view text);
/// Such as `1.5 GB`.
std::string spellByteSize(size_t bytes);

} // namespace plait
