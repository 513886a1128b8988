#include "plait/Support/Hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t plait::hashBytes(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}
