#include "DefinitionLevels.h"

#include "HybridDecoder.h"
#include "plait/Storage/Simd.h"
#include "plait/Support/Error.h"

#include <algorithm>

namespace plait::formats {
namespace {

[[noreturn]] void failDamaged() {
  throw Error("a page is damaged: its levels do not fit it");
}

} // namespace

std::span<const uint8_t>
DefinitionLevels::startPage(const parquet::DataPage &page) {
  const std::span bytes(page.data(), page.size());
  const int count = page.num_values();
  std::span<const uint8_t> runs;
  size_t used = 0;
  if (page.type() == parquet::PageType::DATA_PAGE_V2) {
    const auto &v2 = static_cast<const parquet::DataPageV2 &>(page);
    const size_t start =
        static_cast<uint32_t>(v2.repetition_levels_byte_length());
    const int size = v2.definition_levels_byte_length();
    used = start + static_cast<uint32_t>(size);
    if (used > bytes.size())
      failDamaged();
    runs = bytes.subspan(start, size);
    if (isOptional)
      decoder.SetDataV2(size, 1, count, runs.data());
  } else if (isOptional) {
    const auto encoding = static_cast<const parquet::DataPageV1 &>(page)
                              .definition_level_encoding();
    used = decoder.SetData(encoding, 1, count, bytes.data(), page.size());
    if (used > bytes.size())
      failDamaged();
    // The runs follow their length.
    if (encoding == parquet::Encoding::RLE)
      runs = bytes.subspan(4, used - 4);
  }
  pageHasNulls =
      isOptional && (runs.empty() || !HybridDecoder(runs, 1).repeats(1, count));
  return bytes.subspan(used);
}

size_t DefinitionLevels::read(size_t first, size_t count) {
  if (first == 0)
    batchHasLevels = false;
  if (!pageHasNulls) {
    if (batchHasLevels)
      std::fill_n(&levels[first], count, 1);
    return count;
  }
  if (!std::exchange(batchHasLevels, true))
    std::fill_n(levels.begin(), first, 1);
  if (std::cmp_not_equal(
          decoder.Decode(static_cast<int>(count), &levels[first]), count))
    failDamaged();
  return std::ranges::count(std::span(levels).subspan(first, count), 1);
}

const uint64_t *DefinitionLevels::finishBatch(size_t rows) {
  valid = {};
  storage::simd::markRange(PhysicalType::Int16, levels.data(), rows, 1, 1,
                           valid.data());
  return valid.data();
}

} // namespace plait::formats
