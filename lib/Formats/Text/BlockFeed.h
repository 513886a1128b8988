#pragma once

#include "FileTable.h"
#include "TextFile.h"
#include "Turns.h"

namespace plait::formats {

/// Some whole records of one file, followed by 64 readable bytes.
struct TextBlock {
  explicit TextBlock(MemoryAccount &memory) : storage(memory) {}

  uint64_t offsetOf(const char *place) const {
    return offset + (place - text.data());
  }

  size_t file = 0;
  uint64_t offset = 0;
  std::string_view text;
  /// The last block has all that is left, whole or not, and a line break.
  bool isLast = false;
  Bytes storage;
};

/// Files that consist of records.
class RecordFiles {
public:
  virtual ~RecordFiles() = default;

  virtual const TextFile &textOf(size_t file) const = 0;
  /// The length of the whole records in `text`, which begins with one.
  virtual size_t cut(size_t file, std::string_view text) const = 0;
};

/// Deals out files in blocks, to any number of threads.
///
/// Where a record starts can be told only from the one before, so the threads
/// take turns to pass on the unfinished end of their block. All else, reading a
/// plain file included, they do side by side.
class BlockFeed {
public:
  BlockFeed(const RecordFiles &records, std::vector<size_t> files,
            MemoryAccount &memory)
      : records(records), files(std::move(files)), rest(memory) {}

  /// Fills `block`, whose text may be empty, or gives false after the last.
  /// Waits for the calls with lower positions, all of which must be made.
  bool take(uint64_t position, TextBlock &block);

  /// Takes every block, on the threads of the caller's arena. `worker` is
  /// called once on each, with the function that gives that thread its next
  /// block.
  using NextBlock = std::function<const TextBlock *()>;
  void drain(MemoryAccount &memory, const Checkpoint &checkpoint,
             const std::function<void(const NextBlock &)> &worker);

private:
  /// Gives the stream, if reading it is left to the caller.
  std::shared_ptr<TextStream> claim(TextBlock &block);
  void joinWithRest(TextBlock &block);
  void abandon();

  const RecordFiles &records;
  std::vector<size_t> files;

  Turns claiming;
  size_t nextFile = 0;
  std::shared_ptr<TextStream> stream;
  uint64_t nextOffset = 0;

  Turns joining;
  Bytes rest;
  /// How much of `rest` is known to hold no whole record.
  size_t searched = 0;
};

} // namespace plait::formats
