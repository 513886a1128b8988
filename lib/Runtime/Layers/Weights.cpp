#include "plait/Runtime/Layers.h"
#include "plait/Support/Platform.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <mutex>

namespace plait::runtime::layers {

std::shared_ptr<std::byte> allocate(size_t bytes) {
  static const size_t most = platform::usableMemory();
  if (bytes > most)
    return nullptr;
  // Huge pages spare a large product most of its TLB misses.
  constexpr size_t kHugePage = size_t{2} << 20;
  if (bytes >= kHugePage) {
    auto *pages = static_cast<std::byte *>(platform::mapPages(bytes));
    if (!pages)
      return nullptr;
    return {pages, [=](std::byte *p) { platform::unmapPages(p, bytes); }};
  }
  constexpr std::align_val_t kLine{64};
  return {static_cast<std::byte *>(operator new(bytes, kLine, std::nothrow)),
          [](std::byte *p) { operator delete(p, kLine); }};
}

std::shared_ptr<const std::byte>
shareWeights(const model::Array &weights, std::string_view layout, size_t bytes,
             const std::function<void(std::byte *)> &write) {
  using Key = std::tuple<uint64_t, uint64_t, std::string>;
  static std::mutex mutex;
  static std::map<Key, std::weak_ptr<const std::byte>> known;

  const XXH128_hash_t hash = XXH3_128bits(weights.data, weights.type.bytes());
  const Key key = {hash.low64, hash.high64,
                   weights.type.spell() + std::string(layout)};
  if (const std::scoped_lock lock(mutex); known.contains(key))
    if (auto shared = known[key].lock())
      return shared;
  std::shared_ptr<std::byte> made = allocate(bytes);
  if (!made)
    return nullptr;
  write(made.get());
  const std::scoped_lock lock(mutex);
  std::erase_if(known,
                [](const auto &entry) { return entry.second.expired(); });
  known[key] = made;
  return made;
}

} // namespace plait::runtime::layers
