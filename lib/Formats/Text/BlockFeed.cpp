#include "BlockFeed.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <format>

namespace plait::formats {
namespace {

/// A block and its index stay in the second-level cache.
constexpr size_t kBlockSize = size_t{512} << 10;
/// Left free before a block, for the end of the one before.
constexpr size_t kHeadroom = size_t{16} << 10;

char *emptyBlock(TextBlock &block) {
  block.storage.clear();
  return block.storage.room(kHeadroom + kBlockSize + 1) + kHeadroom;
}

} // namespace

bool BlockFeed::take(uint64_t position, TextBlock &block) try {
  std::shared_ptr<TextStream> unread;
  bool ended = false;
  claiming.take(position, [&] {
    ended = !stream && nextFile == files.size();
    if (!ended)
      unread = claim(block);
  });
  if (ended)
    return false;
  if (unread) {
    char *bytes = emptyBlock(block);
    block.text = {bytes, unread->readAt(block.offset, bytes, kBlockSize)};
  }
  if (block.isLast || block.text.size() < kBlockSize)
    records.textOf(block.file).input.checkUnchanged();
  joining.take(position, [&] { joinWithRest(block); });
  return true;
} catch (...) {
  abandon();
  throw;
}

std::shared_ptr<TextStream> BlockFeed::claim(TextBlock &block) {
  block.file = files[stream ? nextFile - 1 : nextFile++];
  const TextFile &file = records.textOf(block.file);
  if (!stream) {
    stream = std::make_shared<TextStream>(file);
    nextOffset = file.start;
    if (!stream->isPlain())
      stream->skip(file.start);
  }
  block.offset = std::exchange(nextOffset, nextOffset + kBlockSize);
  std::shared_ptr<TextStream> unread;
  if (stream->isPlain()) {
    unread = stream;
    block.isLast = nextOffset >= file.input.byteSize();
  } else {
    char *bytes = emptyBlock(block);
    block.text = {bytes, stream->read(bytes, kBlockSize)};
    block.isLast = block.text.size() < kBlockSize;
  }
  if (block.isLast)
    stream.reset();
  return unread;
}

void BlockFeed::joinWithRest(TextBlock &block) {
  block.offset -= rest.size();
  size_t first = 0;
  if (rest.size() <= kHeadroom) {
    first = kHeadroom - rest.size();
    std::ranges::copy(viewOf(rest), block.storage.data() + first);
    block.storage.endAt(block.text.data() + block.text.size());
  } else {
    rest.append(block.text);
    block.text = {};
    // Searching a long record anew for each block would take quadratic time.
    if (!block.isLast && rest.size() < 2 * searched &&
        rest.size() <= kLongestRecord)
      return;
    std::swap(rest, block.storage);
  }
  if (block.isLast && block.storage.size() > first)
    endLastLine(block.storage);

  const std::string_view all = viewOf(block.storage).substr(first);
  block.text =
      all.substr(0, block.isLast ? all.size() : records.cut(block.file, all));
  rest.clear();
  rest.append(all.substr(block.text.size()));
  searched = rest.size();
  if (searched > kLongestRecord)
    records.textOf(block.file)
        .failAt(block.offset + block.text.size(),
                std::format("the row is longer than the limit of {} MiB; a "
                            "quote or bracket may be left open",
                            kLongestRecord >> 20));
}

void BlockFeed::abandon() {
  claiming.abandon();
  joining.abandon();
}

void BlockFeed::drain(MemoryAccount &memory, const Checkpoint &checkpoint,
                      const std::function<void(const NextBlock &)> &worker) {
  std::atomic<uint64_t> cursor = 0;
  tbb::parallel_for(0, tbb::this_task_arena::max_concurrency(), [&](int) {
    TextBlock block(memory);
    try {
      worker([&] {
        checkpoint();
        return take(cursor++, block) ? &block : nullptr;
      });
    } catch (...) {
      abandon();
      throw;
    }
  });
}

} // namespace plait::formats
