#include "SkippedRows.h"

#include "FooterStatistics.h"

#include <parquet/bloom_filter.h>
#include <parquet/bloom_filter_reader.h>
#include <parquet/page_index.h>

namespace plait::formats {
namespace {

/// The few values that alone pass a filter, or none if it is not of that kind.
std::span<const Value> valuesSought(const ScanFilter &filter) {
  constexpr size_t kMostValues = 64;
  if (const auto *set = std::get_if<SetFilter>(&filter.test);
      set && !set->negated && set->values.size() <= kMostValues)
    return set->values;
  const auto *range = std::get_if<RangeFilter>(&filter.test);
  if (range && range->lower && range->upper &&
      std::is_eq(compare(range->lower->value.type().physical(),
                         range->lower->value.datum(),
                         range->upper->value.datum())))
    return {&range->lower->value, 1};
  return {};
}

/// A Bloom filter knows a value by its bytes, so it can tell only where equal
/// values have equal bytes, which floats do not, and those bytes are ours.
bool mayHold(const parquet::BloomFilter &bloom, parquet::Type::type stored,
             const ValueFormat &format, const Value &value) {
  const LogicalType type = value.type();
  if (format.layout == Layout::Unsigned
          ? format.type != type
          : !ValueConverter(format, type).isIdentity())
    return true;
  const Datum datum = value.datum();
  if (stored == parquet::Type::BYTE_ARRAY && type.isString())
    return bloom.FindHash(bloom.Hash(datum.text()));
  if (stored == parquet::Type::INT32 && type.isIntegerBacked())
    return bloom.FindHash(bloom.Hash(datum.as<int32_t>()));
  if (stored == parquet::Type::INT64 && type.isIntegerBacked())
    return bloom.FindHash(bloom.Hash(datum.as<int64_t>()));
  return true;
}

} // namespace

bool SkippedRows::canTell(const RowGroup &group, const ParquetColumn &column,
                          const ScanFilter &filter) {
  if (!column.nestedLeaves.empty())
    return false;
  const auto chunk =
      group.file->footer->RowGroup(group.index)->ColumnChunk(column.leaf);
  return chunk->GetColumnIndexLocation() ||
         (chunk->bloom_filter_offset() && !valuesSought(filter).empty());
}

void SkippedRows::add(parquet::ParquetFileReader &reader, const RowGroup &group,
                      const ParquetColumn &column, LogicalType type,
                      const ScanFilter &filter,
                      const storage::BoundsTest &mayPass) {
  if (!ranges.empty() && ranges.front() == std::pair(uint64_t{0}, group.rows))
    return;
  const parquet::Type::type stored =
      group.file->footer->schema()->Column(column.leaf)->physical_type();
  if (const std::span<const Value> sought = valuesSought(filter);
      !sought.empty())
    if (const auto bloom = reader.GetBloomFilterReader()
                               .RowGroup(group.index)
                               ->GetColumnBloomFilter(column.leaf);
        bloom && std::ranges::none_of(sought, [&](const Value &value) {
          return mayHold(*bloom, stored, column.format, value);
        })) {
      ranges = {{0, group.rows}};
      return;
    }

  uint64_t first = 0;
  for (const ChunkStatistics &page :
       readPageIndex(reader, group, column, type)) {
    if (!mayPass(page.bounds()))
      ranges.emplace_back(first, first + page.rows);
    first += page.rows;
  }
  std::ranges::sort(ranges);
}

uint64_t SkippedRows::firstKept(uint64_t row) {
  for (; next < ranges.size() && ranges[next].first <= row; ++next)
    row = std::max(row, ranges[next].second);
  return row;
}

} // namespace plait::formats
