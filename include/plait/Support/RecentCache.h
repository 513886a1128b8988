#pragma once

#include <list>
#include <string>
#include <string_view>
#include <unordered_map>

namespace plait {

/// Keeps the most recently used values, up to a total weight.
template <typename T>
class RecentCache {
public:
  explicit RecentCache(size_t capacity) : capacity(capacity) {}

  /// The pointer lasts until the cache next changes.
  const T *find(std::string_view key) {
    const auto found = index.find(key);
    if (found == index.end())
      return nullptr;
    entries.splice(entries.begin(), entries, found->second);
    return &found->second->value;
  }

  /// Does nothing if the key is present.
  void insert(std::string key, T value, size_t weight) {
    if (index.contains(key))
      return;
    entries.push_front({std::move(key), std::move(value), weight});
    index.emplace(entries.front().key, entries.begin());
    for (total += weight; total > capacity; entries.pop_back()) {
      total -= entries.back().weight;
      index.erase(entries.back().key);
    }
  }

  void clear() {
    index.clear();
    entries.clear();
    total = 0;
  }

private:
  struct Entry {
    std::string key;
    T value;
    size_t weight = 0;
  };

  size_t capacity;
  size_t total = 0;
  std::list<Entry> entries;
  std::unordered_map<std::string_view, typename std::list<Entry>::iterator>
      index;
};

} // namespace plait
