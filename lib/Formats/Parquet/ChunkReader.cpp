#include "ChunkReader.h"

#include "plait/Support/Error.h"

namespace plait::formats {
namespace {

using parquet::Encoding;
using storage::Slice;

/// Moves `count` values apart, in place, to the rows that are not NULL. A NULL
/// gets a neighbour's value or zero, so that every code stays in range.
void spread(PhysicalType type, void *array, size_t count, const uint64_t *valid,
            size_t rows) {
  visitPhysical(type, [&]<typename T>() {
    T *values = static_cast<T *>(array);
    values[count] = T();
    for (size_t row = rows; row-- > 0;) {
      count -= storage::isSet(valid, row) ? 1 : 0;
      values[row] = values[count];
    }
  });
}

} // namespace

ChunkReader::ChunkReader(std::unique_ptr<parquet::PageReader> reader,
                         const PageSource &source, const Promises &promises,
                         MemoryAccount &memory)
    : pages(std::move(reader)), source(source), promises(promises),
      converter(source.format, promises.type), memory(memory),
      levels(source.column->max_definition_level() > 0),
      values(storage::allocateValues(memory, converter.result())),
      codes(storage::allocateValues(memory, PhysicalType::Int32)),
      strings(memory) {
  pages->set_data_page_filter([this](const parquet::DataPageStats &next) {
    const bool isUnwanted = position + next.num_values <= wanted;
    if (isUnwanted)
      position += next.num_values;
    return isUnwanted;
  });
}

Slice ChunkReader::read(uint64_t first, size_t count) {
  valueCount = codeCount = keptStrings = 0;
  strings.reset();
  skipTo(first);
  for (size_t done = 0; done < count;) {
    if (rowsLeft == 0)
      nextPage();
    const size_t rows = std::min(rowsLeft, count - done);
    const size_t present = levels.read(done, rows);
    if (pageCodes)
      readCodes(present);
    else
      readValues(present);
    done += rows;
    rowsLeft -= rows;
    wanted = position += rows;
  }

  const size_t present = valueCount + codeCount;
  if (present < count && !promises.nullable)
    throw Error("it holds a NULL, although the file's statistics count none");
  if (present == 0)
    return Slice::allNull();
  Slice slice{.type = PhysicalType::Int32, .values = codes.data()};
  if (valueCount == 0 && mayDeliverCodes && dictionary) {
    checkCodes();
    slice.dictionary = &*dictionary;
  } else {
    resolveCodes();
    slice = {.type = converter.result(), .values = values.data()};
    if (!keepsPromise(values.data(), present))
      throw Error("it holds a value outside the range that the file's "
                  "statistics or its type " +
                  promises.type.str() + " allow");
  }
  if (present < count) {
    slice.valid = levels.finishBatch(count);
    spread(slice.type, slice.dictionary ? codes.data() : values.data(), present,
           slice.valid, count);
  }
  return slice;
}

void ChunkReader::skipTo(uint64_t row) {
  wanted = row;
  if (position + rowsLeft <= row) {
    position += rowsLeft;
    nextPage();
  }
  while (position < row) {
    const size_t rows = std::min<size_t>(row - position, kBatchSize);
    const size_t present = levels.read(0, rows);
    if (pageCodes)
      pageCodes->read(present, nullptr);
    else if (present > 0)
      nextValues(present);
    position += rows;
    rowsLeft -= rows;
  }
}

/// Goes to the page that holds the wanted row.
void ChunkReader::nextPage() {
  // Arrow reuses the bytes of the page that it gave before.
  if (converter.result() == PhysicalType::String)
    for (auto *texts = values.data<StringView>(); keptStrings < valueCount;
         ++keptStrings)
      texts[keptStrings] = strings.keep(texts[keptStrings]);
  pageValues.reset();
  pageCodes.reset();
  for (page.reset(); !page;) {
    const std::shared_ptr<parquet::Page> next = pages->NextPage();
    if (!next)
      throw Error("the file is damaged: the column ends before its row group");
    if (next->type() == parquet::PageType::DICTIONARY_PAGE)
      readDictionary(static_cast<const parquet::DictionaryPage &>(*next));
    else
      page = std::dynamic_pointer_cast<parquet::DataPage>(next);
  }
  rowsLeft = page->num_values();
  pageBytes = levels.startPage(*page);
  if (page->encoding() != Encoding::RLE_DICTIONARY &&
      page->encoding() != Encoding::PLAIN_DICTIONARY)
    return;
  // A page of NULLs may lack even the width of its codes.
  if (pageBytes.empty())
    pageCodes.emplace();
  else
    pageCodes.emplace(pageBytes.subspan(1), pageBytes.front());
}

void ChunkReader::readDictionary(const parquet::DictionaryPage &from) {
  const auto size = static_cast<size_t>(from.num_values());
  std::span bytes(from.data(), from.size());
  if (dictionary || size / 8 > bytes.size() ||
      (from.encoding() != Encoding::PLAIN &&
       from.encoding() != Encoding::PLAIN_DICTIONARY))
    throw Error("its dictionary page is damaged");
  const PhysicalType type = converter.result();
  if (type == PhysicalType::String) {
    dictionaryPage = Buffer(memory, bytes.size());
    std::ranges::copy(bytes, dictionaryPage.data<uint8_t>());
    bytes = {dictionaryPage.data<uint8_t>(), bytes.size()};
  }
  entries = storage::allocateValues(memory, type, size);
  const auto stored =
      readPageValues(source, Encoding::PLAIN, bytes, from.num_values());
  for (size_t first = 0; first < size; first += kBatchSize) {
    const size_t count = std::min<size_t>(kBatchSize, size - first);
    std::byte *out = entries.data() + first * byteWidth(type);
    converter.convert(stored->next(count), count, out);
    mayDeliverCodes = mayDeliverCodes && keepsPromise(out, count);
  }
  dictionary = {.type = type, .values = entries.data(), .size = size};
}

void ChunkReader::readCodes(size_t count) {
  pageCodes->read(count, codes.data<uint32_t>() + codeCount);
  codeCount += count;
}

void ChunkReader::readValues(size_t count) {
  if (count == 0)
    return;
  resolveCodes();
  converter.convert(nextValues(count), count,
                    values.data() + valueCount * byteWidth(converter.result()));
  valueCount += count;
}

/// Starts decoding only now, since a page of NULLs may have no bytes to decode.
const void *ChunkReader::nextValues(size_t count) {
  if (!pageValues)
    pageValues =
        readPageValues(source, page->encoding(), pageBytes, page->num_values());
  return pageValues->next(count);
}

void ChunkReader::checkCodes() const {
  const auto size = static_cast<Int128>(dictionary ? dictionary->size : 0);
  if (!storage::liesWithin({PhysicalType::Int32, codes.data()}, codeCount,
                           {0, size - 1}))
    throw Error("a page is damaged: it refers past the end of its dictionary");
}

void ChunkReader::resolveCodes() {
  if (codeCount == 0)
    return;
  checkCodes();
  storage::lookUp(converter.result(), entries.data(), codes.data<uint32_t>(),
                  codeCount,
                  values.data() + valueCount * byteWidth(converter.result()));
  valueCount += std::exchange(codeCount, 0);
}

bool ChunkReader::keepsPromise(const std::byte *integers, size_t count) const {
  return !promises.range || storage::liesWithin({converter.result(), integers},
                                                count, *promises.range);
}

} // namespace plait::formats
