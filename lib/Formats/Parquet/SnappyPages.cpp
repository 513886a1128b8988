#include "SnappyPages.h"

#include "Snappy.h"
#include "plait/Support/Error.h"

#include <arrow/io/interfaces.h>

namespace plait::formats {
namespace {

class SnappyPages final : public parquet::PageReader {
public:
  /// `stored` takes the pages to be uncompressed.
  SnappyPages(std::unique_ptr<PageReader> stored, MemoryAccount &memory)
      : stored(std::move(stored)), memory(memory) {
    this->stored->set_data_page_filter(
        [this](const parquet::DataPageStats &page) {
          return data_page_filter_ && data_page_filter_(page);
        });
  }

  void set_max_page_header_size(uint32_t size) override {
    stored->set_max_page_header_size(size);
  }

  std::shared_ptr<parquet::Page> NextPage() override {
    std::shared_ptr<parquet::Page> next = stored->NextPage();
    if (const auto *page = dynamic_cast<parquet::DictionaryPage *>(next.get()))
      return std::make_shared<parquet::DictionaryPage>(
          inflate(*page, 0), page->num_values(), page->encoding());
    if (const auto *page = dynamic_cast<parquet::DataPageV1 *>(next.get()))
      return std::make_shared<parquet::DataPageV1>(
          inflate(*page, 0), page->num_values(), page->encoding(),
          page->definition_level_encoding(), page->repetition_level_encoding(),
          page->uncompressed_size());
    const auto *page = dynamic_cast<parquet::DataPageV2 *>(next.get());
    if (!page || !page->is_compressed())
      return next;
    const int32_t definitions = page->definition_levels_byte_length();
    const int32_t repetitions = page->repetition_levels_byte_length();
    return std::make_shared<parquet::DataPageV2>(
        inflate(*page, static_cast<size_t>(definitions) + repetitions),
        page->num_values(), page->num_nulls(), page->num_rows(),
        page->encoding(), definitions, repetitions, page->uncompressed_size());
  }

private:
  /// The first `plain` bytes are not compressed. Reuses the last page's room.
  std::shared_ptr<arrow::Buffer> inflate(const parquet::Page &page,
                                         size_t plain) {
    const std::span bytes(page.data(), page.size());
    if (plain > bytes.size())
      throw Error("a page is damaged: its levels do not fit it");
    const std::span packed = bytes.subspan(plain);
    const size_t size =
        plain + (packed.empty() ? 0 : snappy::decompressedSize(packed));
    const auto *data = dynamic_cast<const parquet::DataPage *>(&page);
    if (size > INT32_MAX ||
        (data && std::cmp_not_equal(size, data->uncompressed_size())))
      throw Error("a page is damaged: it has another size than it says");
    if (room.size() < size + snappy::kSlack) {
      room = Buffer();
      room = Buffer(memory, size + size / 16 + snappy::kSlack);
    }
    std::ranges::copy(bytes.first(plain), room.data<uint8_t>());
    if (!packed.empty())
      snappy::decompress(packed, room.data<uint8_t>() + plain);
    return std::make_shared<arrow::Buffer>(room.data<uint8_t>(), size);
  }

  std::unique_ptr<PageReader> stored;
  MemoryAccount &memory;
  Buffer room;
};

} // namespace

std::unique_ptr<parquet::PageReader>
readSnappyPages(std::shared_ptr<arrow::io::RandomAccessFile> file,
                const parquet::FileMetaData &footer,
                const parquet::ColumnChunkMetaData &chunk,
                parquet::ReaderProperties properties, MemoryAccount &memory) {
  using Version = parquet::ApplicationVersion;
  // Arrow knows how to make up for the faults of these writers.
  const Version &writer = footer.writer_version();
  if (chunk.compression() != arrow::Compression::SNAPPY ||
      chunk.crypto_metadata() ||
      writer.VersionLt(Version::PARQUET_816_FIXED_VERSION()) ||
      writer.VersionLt(Version::PARQUET_CPP_10353_FIXED_VERSION()))
    return nullptr;
  int64_t start = chunk.data_page_offset();
  if (chunk.has_dictionary_page() && chunk.dictionary_page_offset() > 0)
    start = std::min(start, chunk.dictionary_page_offset());
  return std::make_unique<SnappyPages>(
      parquet::PageReader::Open(
          properties.GetStream(std::move(file), start,
                               chunk.total_compressed_size()),
          chunk.num_values(), arrow::Compression::UNCOMPRESSED, properties),
      memory);
}

} // namespace plait::formats
