#include "plait/Support/Platform.h"

#include <sys/mman.h>

namespace plait::platform {

void *mapPages(size_t bytes) noexcept {
  void *pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED)
    return nullptr;
#ifdef __linux__
  madvise(pages, bytes, MADV_HUGEPAGE);
#endif
  return pages;
}

void unmapPages(void *pages, size_t bytes) noexcept { munmap(pages, bytes); }

} // namespace plait::platform
