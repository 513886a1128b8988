#pragma once

#include "DefinitionLevels.h"
#include "HybridDecoder.h"
#include "PageValues.h"
#include "plait/Storage/Slice.h"

namespace plait::formats {

/// What the compiler has been told of a column, and a reader must see to.
struct Promises {
  LogicalType type;
  bool nullable = true;
  /// For integers, the range of the statistics or else of the type.
  std::optional<IntegerRange> range;
};

/// Decodes one column of one row group, a page at a time.
class ChunkReader {
public:
  ChunkReader(std::unique_ptr<parquet::PageReader> reader,
              const PageSource &source, const Promises &promises,
              MemoryAccount &memory);
  ChunkReader(const ChunkReader &) = delete;
  ChunkReader &operator=(const ChunkReader &) = delete;

  /// Reads `count` rows from row `first` on, which is past all read so far.
  /// Pages before it are not even decompressed. The slice lasts until the next
  /// call. Throws where the file is damaged.
  storage::Slice read(uint64_t first, size_t count);

private:
  void skipTo(uint64_t row);
  void nextPage();
  void readDictionary(const parquet::DictionaryPage &from);
  void readCodes(size_t count);
  void readValues(size_t count);
  const void *nextValues(size_t count);
  void checkCodes() const;
  void resolveCodes();
  bool keepsPromise(const std::byte *integers, size_t count) const;

  std::unique_ptr<parquet::PageReader> pages;
  PageSource source;
  Promises promises;
  ValueConverter converter;
  MemoryAccount &memory;

  std::optional<storage::Dictionary> dictionary;
  Buffer dictionaryPage;
  Buffer entries;
  /// False if an entry, which no row need use, lies outside the range.
  bool mayDeliverCodes = true;

  /// The next row of the column, and the next that is wanted.
  uint64_t position = 0;
  uint64_t wanted = 0;
  std::shared_ptr<parquet::DataPage> page;
  size_t rowsLeft = 0;
  DefinitionLevels levels;
  std::span<const uint8_t> pageBytes;
  std::optional<HybridDecoder> pageCodes;
  std::unique_ptr<PageValues> pageValues;

  /// The batch so far, without its NULLs: `valueCount` values, and then
  /// `codeCount` codes. It has both only where the writer changed encodings.
  Buffer values;
  Buffer codes;
  size_t valueCount = 0;
  size_t codeCount = 0;
  /// Holds the batch's strings from the pages before this one.
  Arena strings;
  size_t keptStrings = 0;
};

} // namespace plait::formats
