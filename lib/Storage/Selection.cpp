#include "plait/Storage/Selection.h"

#include "plait/Storage/Simd.h"

namespace plait::storage {

void Selection::reset(size_t rows) {
  words.fill(~uint64_t{0});
  if (rows % 64 != 0)
    words[rows / 64] >>= 64 - rows % 64;
  total = selected = rows;
  listed = false;
}

std::span<const uint16_t> Selection::positions() const {
  if (!listed)
    simd::listRows(mask(), total, list.data());
  listed = true;
  return {list.data(), selected};
}

void Selection::intersect(const uint64_t *mask, uint64_t flip) {
  selected = simd::intersect(words.data(), mask, flip, total);
  listed = false;
}

} // namespace plait::storage
