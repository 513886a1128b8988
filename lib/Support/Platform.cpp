#include "plait/Support/Platform.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <algorithm>
#include <fstream>
#include <system_error>
#include <vector>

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

/// Negative after a failure.
static int openUnnamedFile(const std::string &directory) {
#ifdef __linux__
  if (const int file = open(directory.c_str(),
                            O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
      file >= 0)
    return file;
#endif
  std::string path = directory + "/plait-XXXXXX";
  const int file = mkostemp(path.data(), O_CLOEXEC);
  if (file >= 0)
    unlink(path.c_str());
  return file;
}

/// Written zeros make a full disk an error here, and not a signal later. The
/// size of the writes also becomes the most that one page fault maps.
static bool fillWithZeros(int file, size_t bytes) {
  // Passing this limit would kill the process.
  if (rlimit most{};
      getrlimit(RLIMIT_FSIZE, &most) == 0 && bytes > most.rlim_cur) {
    errno = EFBIG;
    return false;
  }
  static const std::vector<char> kZeros(size_t{64} << 10);
  while (bytes > 0) {
    const ssize_t written =
        write(file, kZeros.data(), std::min(bytes, kZeros.size()));
    if (written < 0 && errno != EINTR)
      return false;
    bytes -= std::max<ssize_t>(written, 0);
  }
  return true;
}

void *mapUnnamedFile(const std::string &directory, size_t bytes) {
  const int file = openUnnamedFile(directory);
  void *pages =
      file >= 0 && fillWithZeros(file, bytes)
          ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
          : MAP_FAILED;
  const int failure = errno;
  if (file >= 0)
    close(file);
  if (pages == MAP_FAILED)
    throw std::system_error(failure, std::generic_category());
  return pages;
}

void evictPages(void *pages, size_t bytes) noexcept {
  madvise(pages, bytes, MADV_DONTNEED);
}

size_t residentFileBytes() noexcept {
  size_t pages = 0;
#ifdef __linux__
  // The third number is the one.
  std::ifstream("/proc/self/statm") >> pages >> pages >> pages;
#endif
  return pages * sysconf(_SC_PAGESIZE);
}

void trimHeap() noexcept {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

size_t usableMemory() {
  size_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
#ifdef __linux__
  // The limits of the process's control group and of all above it hold.
  const auto obey = [&](const std::string &root, std::string group,
                        const char *file) {
    for (;; group.resize(group.rfind('/'))) {
      // Without a limit, the file is missing or says "max".
      if (size_t limit = 0; std::ifstream(root + group + file) >> limit)
        bytes = std::min(bytes, limit);
      if (!group.starts_with('/'))
        return;
    }
  };
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::string group =
        line.substr(line.find(':', line.find(':') + 1) + 1);
    if (line.starts_with("0::"))
      obey("/sys/fs/cgroup", group, "/memory.max");
    else if (line.find(":memory:") != std::string::npos)
      obey("/sys/fs/cgroup/memory", group, "/memory.limit_in_bytes");
  }
#endif
  return bytes;
}

} // namespace plait::platform
