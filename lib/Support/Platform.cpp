#include "plait/Support/Platform.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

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

void offerPages(void *pages, size_t bytes) noexcept {
  madvise(pages, bytes, MADV_FREE);
}

std::optional<FileStamp> stampOf(const char *path) {
  struct stat status{};
  if (stat(path, &status) != 0)
    return std::nullopt;
#ifdef __APPLE__
  const timespec changed = status.st_ctimespec;
#else
  const timespec changed = status.st_ctim;
#endif
  return FileStamp{
      static_cast<uint64_t>(status.st_dev), status.st_ino,
      std::chrono::sys_seconds(std::chrono::seconds(changed.tv_sec)) +
          std::chrono::nanoseconds(changed.tv_nsec)};
}

size_t usableMemory() {
  size_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
#ifdef __linux__
  // Without a limit, the file is missing or says "max".
  if (size_t limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit)
    bytes = std::min(bytes, limit);
#endif
  return bytes;
}

} // namespace plait::platform
