#include "FooterStatistics.h"

#include <arrow/memory_pool.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/page_index.h>
#include <parquet/statistics.h>

#include <cmath>
#include <limits>

namespace plait::formats {
namespace {

/// Whether the writer ordered the column's values as we do.
bool hasUsableOrder(const parquet::FileMetaData &footer,
                    const parquet::ColumnDescriptor &column) {
  const bool isBytes =
      column.physical_type() == parquet::Type::BYTE_ARRAY ||
      column.physical_type() == parquet::Type::FIXED_LEN_BYTE_ARRAY;
  // Before column orders, writers compared everything as signed, even bytes.
  if (column.column_order().get_order() !=
      parquet::ColumnOrder::TYPE_DEFINED_ORDER)
    return !isBytes && column.sort_order() == parquet::SortOrder::SIGNED;
  // Arrow misordered decimals until its version 4, when it took another name.
  return !isBytes || !column.logical_type()->is_decimal() ||
         footer.writer_version().application_ != "parquet-cpp";
}

/// NULL if `bytes` are no value of the column, or are NaN.
Value decodeBound(const std::string &bytes, parquet::Type::type stored,
                  const ValueFormat &format, LogicalType type) {
  const bool isVariable = stored == parquet::Type::BYTE_ARRAY;
  if (!isVariable && bytes.size() != format.width)
    return {};
  const StringView view(bytes);
  const ValueConverter converter(format, type);
  Datum converted;
  converter.convert(isVariable ? static_cast<const void *>(&view)
                               : bytes.data(),
                    1, &converted);
  const Datum bound = Datum::load(converter.result(), &converted, 0);
  if (type.isFloat() && std::isnan(bound.as<double>()))
    return {};
  if (type.isIntegerBacked() &&
      !type.range().contains({bound.as<Int128>(), bound.as<Int128>()}))
    return {};
  return {type, bound};
}

/// Leaves out bounds that cannot be trusted.
void setBounds(ChunkStatistics &chunk, const parquet::FileMetaData &footer,
               const ParquetColumn &column, LogicalType type,
               const std::string &lower, const std::string &upper) {
  const parquet::ColumnDescriptor &stored =
      *footer.schema()->Column(column.leaf);
  if (!hasUsableOrder(footer, stored) ||
      stored.sort_order() == parquet::SortOrder::UNKNOWN)
    return;
  Value min = decodeBound(lower, stored.physical_type(), column.format, type);
  Value max = decodeBound(upper, stored.physical_type(), column.format, type);
  if (!min.isNull() && !max.isNull() &&
      std::is_lteq(compare(type.physical(), min.datum(), max.datum()))) {
    chunk.min = std::move(min);
    chunk.max = std::move(max);
  }
}

ChunkStatistics readChunk(const RowGroup &group, const ParquetColumn &column,
                          LogicalType type) {
  if (type.isNested())
    return {.rows = group.rows};
  const parquet::FileMetaData &footer = *group.file->footer;
  const parquet::ColumnDescriptor &stored =
      *footer.schema()->Column(column.leaf);
  ChunkStatistics chunk{.rows = group.rows};
  const auto found =
      footer.RowGroup(group.index)->ColumnChunk(column.leaf)->statistics();
  if (stored.max_definition_level() == 0)
    chunk.nulls = 0;
  else if (found && found->HasNullCount() &&
           static_cast<uint64_t>(found->null_count()) <= group.rows)
    chunk.nulls = found->null_count();
  if (found && found->HasDistinctCount() && found->distinct_count() > 0)
    chunk.distinctValues = static_cast<double>(found->distinct_count());
  if (found && found->HasMinMax())
    setBounds(chunk, footer, column, type, found->EncodeMin(),
              found->EncodeMax());
  return chunk;
}

/// The entries of the chunk's dictionary if that is quick to read, else 0.
double countDictionary(const RowGroup &group, int leaf) {
  constexpr int64_t kMaxDictionaryBytes = 32 << 10;
  const auto chunk =
      group.file->footer->RowGroup(group.index)->ColumnChunk(leaf);
  if (!chunk->has_dictionary_page() ||
      chunk->data_page_offset() >
          Int128{chunk->dictionary_page_offset()} + kMaxDictionaryBytes)
    return 0;
  const auto file = group.file->open(*arrow::system_memory_pool());
  const auto pages =
      file.reader->RowGroup(group.index)->GetColumnPageReader(leaf);
  const auto page =
      std::dynamic_pointer_cast<parquet::DictionaryPage>(pages->NextPage());
  return page ? page->num_values() : 0;
}

/// What `estimate` gives, or `unknown` if the file is too damaged. A scan that
/// needs the damaged part will say so.
template <typename T, typename Estimate>
T orElse(T unknown, const Estimate &estimate) {
  try {
    return estimate();
  } catch (const std::exception &) {
    return unknown;
  }
}

double countIntegers(Int128 min, Int128 max) {
  return static_cast<double>(static_cast<UInt128>(max) - min) + 1;
}

std::optional<IntegerRange>
joinRanges(std::span<const ChunkStatistics> chunks) {
  std::optional<IntegerRange> range;
  for (const ChunkStatistics &chunk : chunks) {
    if (chunk.nulls == chunk.rows)
      continue;
    if (chunk.min.isNull())
      return std::nullopt;
    const IntegerRange more{chunk.min.as<Int128>(), chunk.max.as<Int128>()};
    range = range.value_or(more).join(more);
  }
  return range;
}

/// Reasons from the largest row group to the whole.
double estimateDistinct(const FooterStatistics &statistics,
                        std::span<const RowGroup> groups, size_t column) {
  constexpr double kNarrowRange = 4096;
  double rows = 0;
  for (const RowGroup &group : groups)
    rows += static_cast<double>(group.rows);
  const auto &range = statistics.whole.range;
  const double span = range ? countIntegers(range->min, range->max) : rows;
  const double most = std::min(rows, span);

  const auto group = std::ranges::max_element(groups, {}, &RowGroup::rows);
  const ChunkStatistics &chunk = statistics.chunks[group - groups.begin()];
  double distinct = chunk.distinctValues;
  if (const auto &stored = group->file->columns[column];
      stored && distinct == 0 && (!range || span > kNarrowRange))
    distinct =
        orElse(0.0, [&] { return countDictionary(*group, stored->leaf); });
  if (distinct == 0)
    return range && span <= kNarrowRange ? most : 0;
  // Values that hardly repeat within the group will not across groups; others
  // do, unless the group covers only a part of the range.
  if (2 * distinct > static_cast<double>(chunk.rows))
    distinct *= rows / static_cast<double>(chunk.rows);
  else if (range && !chunk.min.isNull())
    distinct *=
        span / countIntegers(chunk.min.as<Int128>(), chunk.max.as<Int128>());
  return std::min(distinct, most);
}

/// Numbers from `from` up to `to`, where an integer takes up a length of 1.
struct Stretch {
  double from = -std::numeric_limits<double>::infinity();
  double to = std::numeric_limits<double>::infinity();

  static double edge(const Value &value, bool isAfter) {
    if (value.type().isFloat())
      return value.as<double>();
    return static_cast<double>(value.as<Int128>()) + (isAfter ? 1 : 0);
  }

  void narrow(const RangeFilter &range) {
    if (range.lower)
      from = std::max(from, edge(range.lower->value, !range.lower->inclusive));
    if (range.upper)
      to = std::min(to, edge(range.upper->value, range.upper->inclusive));
  }

  /// NaN if the chunk's bounds cannot tell.
  double shareOf(const ChunkStatistics &chunk) const {
    if (chunk.min.isNull())
      return std::numeric_limits<double>::quiet_NaN();
    const double min = edge(chunk.min, false);
    const double max = edge(chunk.max, true);
    if (min == max)
      return from <= min && min <= to ? 1 : 0;
    return std::max(0.0, std::min(to, max) - std::max(from, min)) / (max - min);
  }
};

/// All the filters on one column, as far as statistics can judge them.
struct ColumnTest {
  std::optional<Stretch> stretch;
  double shareOfValues = 1;
  double shareOfNulls = 1;

  bool add(const ScanFilter &filter, double distinctValues) {
    if (std::holds_alternative<NullFilter>(filter.test)) {
      shareOfValues = 0;
      return true;
    }
    shareOfNulls = 0;
    if (const auto *set = std::get_if<SetFilter>(&filter.test)) {
      if (distinctValues == 0)
        return false;
      const double listed = std::min(
          1.0, static_cast<double>(set->values.size()) / distinctValues);
      shareOfValues *= set->negated ? 1 - listed : listed;
      return true;
    }
    const auto *range = std::get_if<RangeFilter>(&filter.test);
    if (!range || (!range->lower && !range->upper))
      return range != nullptr;
    const LogicalType type =
        (range->lower ? range->lower : range->upper)->value.type();
    if (!type.isIntegerBacked() && !type.isFloat())
      return false;
    stretch = stretch.value_or(Stretch());
    stretch->narrow(*range);
    return true;
  }
};

} // namespace

storage::Bounds ChunkStatistics::bounds() const {
  storage::Bounds result{.mayHaveNulls = nulls != 0U,
                         .mayHaveValues = nulls != rows,
                         .mayHaveNan = min.type().isFloat()};
  if (!min.isNull())
    result.extremes = {min.datum(), max.datum()};
  return result;
}

std::vector<ChunkStatistics> readPageIndex(parquet::ParquetFileReader &reader,
                                           const RowGroup &group,
                                           const ParquetColumn &column,
                                           LogicalType type) {
  return orElse(std::vector<ChunkStatistics>(), [&] {
    std::vector<ChunkStatistics> pages;
    const auto file = reader.GetPageIndexReader();
    if (file)
      file->WillNeed({group.index}, {column.leaf}, {true, true});
    const auto indexes = file ? file->RowGroup(group.index) : nullptr;
    const auto index = indexes ? indexes->GetColumnIndex(column.leaf) : nullptr;
    const auto offsets = index ? indexes->GetOffsetIndex(column.leaf) : nullptr;
    if (!offsets ||
        offsets->page_locations().size() != index->null_pages().size())
      return pages;
    pages.resize(index->null_pages().size());
    uint64_t end = group.rows;
    for (size_t i = pages.size(); i-- > 0;) {
      const uint64_t first = offsets->page_locations()[i].first_row_index;
      if (first > end || (i == 0 && first != 0))
        return std::vector<ChunkStatistics>();
      pages[i].rows = std::exchange(end, first) - first;
      // Some writers mark pages as all NULL, and count -1, where they have no
      // statistics. So only the count is believed.
      if (index->has_null_counts() &&
          static_cast<uint64_t>(index->null_counts()[i]) <= pages[i].rows)
        pages[i].nulls = index->null_counts()[i];
      if (!index->null_pages()[i])
        setBounds(pages[i], *group.file->footer, column, type,
                  index->encoded_min_values().at(i),
                  index->encoded_max_values().at(i));
    }
    return pages;
  });
}

FooterStatistics::FooterStatistics(std::span<const RowGroup> groups,
                                   size_t column, LogicalType type) {
  whole.nullable = false;
  chunks.reserve(groups.size());
  for (const RowGroup &group : groups) {
    const auto &stored = group.file->columns[column];
    chunks.push_back(
        stored ? orElse(ChunkStatistics{.rows = group.rows},
                        [&] { return readChunk(group, *stored, type); })
               : ChunkStatistics{group.rows, group.rows});
    whole.nullable |= chunks.back().nulls != 0U;
  }
  if (type.isIntegerBacked())
    whole.range = joinRanges(chunks);
  if (!groups.empty() && !type.isNested())
    whole.distinctValues = estimateDistinct(*this, groups, column);
}

bool scaleByFilters(const FooterStatistics &statistics, size_t column,
                    std::span<const ScanFilter> filters,
                    std::span<double> rows) {
  ColumnTest test;
  for (const ScanFilter &filter : filters)
    if (filter.column == column &&
        !test.add(filter, statistics.whole.distinctValues))
      return false;
  for (size_t i = 0; i < rows.size(); ++i) {
    const ChunkStatistics &chunk = statistics.chunks[i];
    const double nulls = static_cast<double>(chunk.nulls.value_or(0)) /
                         static_cast<double>(chunk.rows);
    const double inside =
        test.stretch && nulls < 1 ? test.stretch->shareOf(chunk) : 1;
    if (std::isnan(inside) || (!chunk.nulls && test.shareOfNulls > 0))
      return false;
    rows[i] *=
        nulls * test.shareOfNulls + (1 - nulls) * inside * test.shareOfValues;
  }
  return true;
}

} // namespace plait::formats
