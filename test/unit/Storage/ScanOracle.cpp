#include "ScanOracle.h"

#include "plait/Catalog/Function.h"
#include "plait/Support/Error.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>

namespace plait::test {
namespace {

KernelStatus contains(KernelContext &, const Datum *arguments,
                      Datum &result) noexcept {
  result = Datum::of(arguments[0].text().find(arguments[1].text()) !=
                     std::string_view::npos);
  return KernelStatus::Done;
}

const Function kContains{.name = "contains", .kernel = contains};

std::weak_ordering order(const Value &a, const Value &b) {
  return compare(a.type().physical(), a.datum(), b.datum());
}

bool passes(const RangeFilter &range, const Value &value) {
  const auto isBefore = [](const Value &a, const Value &b, bool orEqual) {
    return orEqual ? std::is_lteq(order(a, b)) : std::is_lt(order(a, b));
  };
  const auto &[lower, upper] = range;
  return (!lower || isBefore(lower->value, value, lower->inclusive)) &&
         (!upper || isBefore(value, upper->value, upper->inclusive));
}

bool passes(const SetFilter &set, const Value &value) {
  return set.negated != std::ranges::any_of(set.values, [&](const Value &one) {
           return std::is_eq(order(one, value));
         });
}

bool passes(const NullFilter &, const Value &) { return false; }

bool passes(const KernelFilter &kernel, const Value &value) {
  const Datum part = kernel.arguments.front().datum();
  return kernel.negated !=
         (value.datum().text().find(part.text()) != std::string_view::npos);
}

bool passes(const KeyFilter &keys, const Value &value) {
  const Int128 bit = value.as<Int128>() - keys.min;
  return bit >= 0 && value.as<Int128>() <= keys.max &&
         (!keys.bits || ((keys.bits[bit / 32] >> (bit % 32)) & 1) != 0);
}

bool passesAll(const Rows &rows, size_t row, const ScanRequest &request) {
  return std::ranges::all_of(request.filters, [&](const ScanFilter &filter) {
    const Value &value = rows.columns[filter.column][row];
    if (value.isNull())
      return std::holds_alternative<NullFilter>(filter.test);
    return std::visit([&](const auto &test) { return passes(test, value); },
                      filter.test);
  });
}

bool isSame(const Value &a, const Value &b) {
  if (a.isNull() || b.isNull())
    return a.isNull() == b.isNull();
  return std::is_eq(order(a, b));
}

Value valueOf(const Table &table, const ScanColumn &column,
              const Vector &vector, size_t row) {
  const LogicalType type = table.schema()[column.column].type;
  const Datum datum = Datum::load(column.as, vector.values, row);
  if (vector.nulls && vector.nulls[row]) {
    EXPECT_TRUE(column.as != PhysicalType::String || datum.text().empty());
    return Value::nullOf(type);
  }
  if (type.isString() && isInteger(column.as))
    return {
        type,
        Datum::of(
            table.statistics(column.column).dictionary[datum.as<size_t>()])};
  return {type, datum};
}

} // namespace

bool fits(const Column &values, const ColumnStatistics &statistics) {
  return std::ranges::all_of(values, [&](const Value &value) {
    if (value.isNull())
      return statistics.nullable;
    return !statistics.range ||
           statistics.range->contains({value.as<Int128>(), value.as<Int128>()});
  });
}

void Rows::add(const std::string &name, LogicalType type, Column values) {
  schema.push_back({name, type});
  columns.push_back(std::move(values));
}

std::shared_ptr<storage::Chunk> Rows::chunk(size_t first, size_t end) const {
  std::vector<storage::VectorFormat> formats;
  formats.reserve(schema.size());
  for (const Field &field : schema)
    formats.push_back({field.type.physical()});
  auto result = std::make_shared<storage::Chunk>(formats, *memory());
  result->extend(end - first);
  for (size_t i = 0; i < columns.size(); ++i) {
    for (size_t row = first; row < end; ++row) {
      const Value &value = columns[i][row];
      result->nulls(i)[row - first] = value.isNull() ? 1 : 0;
      value.datum().store(formats[i].type, result->values(i), row - first);
    }
  }
  return result;
}

Int128 Random::integer(const IntegerRange &range) {
  if (oneIn(20))
    return oneIn(2) ? range.min : range.max;
  const UInt128 bits = (UInt128{engine()} << 64) | engine();
  return range.min + bits % (static_cast<UInt128>(range.max) - range.min + 1);
}

Value Random::value(LogicalType type, const IntegerRange &range) {
  if (type.isIntegerBacked())
    return {type, Datum::of(integer(range))};
  if (type.isFloat())
    return {type,
            Datum::of(oneIn(20) ? pick<float>({NAN, -NAN, 0.0F, -0.0F, INFINITY,
                                               -INFINITY})
                                : static_cast<float>(below(999)) / 7 - 70)};
  if (type == TypeId::Interval)
    return {type, Datum::of(Interval{pick({-1, 0, 1}), pick({-30, 0, 1, 30}),
                                     pick<int64_t>({0, 5, 86'400'000'000})})};
  std::string text = pick({"", "same", "a long shared prefix"});
  for (size_t length = below(oneIn(50) ? 200 : 12); length > 0; --length)
    text += pick({"a", "b", "c", "é"});
  return {text, type.id};
}

Column Random::column(LogicalType type, size_t size) {
  IntegerRange range;
  if (type.isIntegerBacked()) {
    // Spans on both sides of each lane's capacity.
    range = type.range();
    const Int128 span =
        (Int128{1} << pick({0, 3, 7, 8, 16, 32, 64})) - below(2);
    if (!oneIn(6) && range.min + span < range.max) {
      range.min = oneIn(3) && span <= range.max
                      ? 0
                      : integer({range.min, range.max - span});
      range.max = range.min + span;
    }
  }
  Column pool(pick<size_t>({1, 3, 40, 200, 900, size + 1}));
  for (Value &entry : pool)
    entry = value(type, range);
  if (oneIn(3))
    std::ranges::sort(pool, [](const Value &a, const Value &b) {
      return std::is_lt(order(a, b));
    });
  const bool isClustered = oneIn(2);
  const size_t nullOdds = pick<size_t>({0, 0, 0, 1, 2, 3000});
  const size_t leadingNulls = oneIn(8) ? size / 2 : 0;
  Column values(size, Value::nullOf(type));
  for (size_t row = leadingNulls; row < size; ++row)
    if (nullOdds == 0 || !oneIn(nullOdds))
      values[row] =
          pool[isClustered ? row * pool.size() / size : below(pool.size())];
  return values;
}

Rows Random::rows() {
  const size_t size = oneIn(4) ? below(130) : below(5000);
  Rows result;
  for (const char *name : {"a", "b", "c"}) {
    const auto type = pick<LogicalType>(
        {TypeId::Boolean, TypeId::TinyInt, TypeId::SmallInt, TypeId::Integer,
         TypeId::BigInt, LogicalType::decimal(7, 1),
         LogicalType::decimal(15, 2), LogicalType::decimal(38, 4), TypeId::Real,
         TypeId::Double, TypeId::Text, TypeId::Text, TypeId::Blob, TypeId::Date,
         TypeId::TimestampNs, TypeId::TimestampTz, TypeId::Interval});
    result.add(name, type, column(type, size));
  }
  return result;
}

Value Random::constant(const Column &column, LogicalType type) {
  if (!column.empty() && !oneIn(6))
    if (const Value &found = column[below(column.size())]; !found.isNull())
      return found;
  return value(type, type.isIntegerBacked() ? type.range() : IntegerRange());
}

KeyFilter Random::keys(const Column &column, LogicalType type) {
  const Int128 key = constant(column, type).as<Int128>();
  const size_t reach = pick<size_t>({0, 5, 70'000});
  KeyFilter result{
      static_cast<int64_t>(std::max<Int128>(key - reach, INT64_MIN)),
      static_cast<int64_t>(std::min<Int128>(key + reach, INT64_MAX))};
  if (oneIn(4))
    return result;
  auto &bits = bitmaps.emplace_back((result.max - result.min) / 32 + 1);
  std::ranges::generate(bits, std::ref(engine));
  result.bits = bits.data();
  return result;
}

ScanFilter Random::filter(const Rows &rows) {
  const size_t index = below(rows.columns.size());
  const Column &column = rows.columns[index];
  const LogicalType type = rows.schema[index].type;
  if (oneIn(12))
    return {index, NullFilter()};
  if (type.isString() && oneIn(4))
    return {index,
            KernelFilter{&kContains, {pick({"ab", "é", "same"})}, oneIn(2)}};
  // Scans as short as these end before they would give up on a key filter.
  if (type.physical() <= PhysicalType::Int64 && oneIn(4))
    return {index, keys(column, type)};
  if (oneIn(3)) {
    SetFilter set{Column(pick<size_t>({0, 1, 3, 40})), oneIn(2)};
    std::ranges::generate(set.values, [&] { return constant(column, type); });
    return {index, set};
  }
  RangeFilter range;
  for (auto *bound : {&range.lower, &range.upper})
    if (!oneIn(3))
      *bound = {constant(column, type), oneIn(2)};
  return {index, range};
}

ScanRequest Random::request(const Rows &rows, const Table &table) {
  ScanRequest result;
  for (size_t count = below(4); count > 0; --count)
    result.filters.push_back(filter(rows));
  for (size_t count = 1 + below(3); count > 0; --count) {
    const size_t index = below(rows.columns.size());
    const ColumnStatistics statistics = table.statistics(index);
    std::optional<IntegerRange> range = statistics.range;
    if (!statistics.dictionary.empty() && oneIn(2))
      range = {0, statistics.dictionary.size() - 1};
    const PhysicalType as =
        range ? std::max(range->narrowestType(),
                         static_cast<PhysicalType>(oneIn(2) ? 0 : below(5)))
              : rows.schema[index].type.physical();
    result.columns.push_back({index, as, statistics.nullable || oneIn(4)});
  }
  return result;
}

void forSeeds(int cases, const std::function<void(Random &)> &property) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.maxSuccess = cases;
  parameters.disableShrinking = true;
  const auto result = rc::detail::checkTestable(
      [&] {
        Random random(
            *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint64_t>()));
        property(random);
      },
      rc::detail::TestMetadata(), parameters);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << report.str();
}

std::shared_ptr<MemoryAccount> memory() {
  static const auto account = std::make_shared<MemoryAccount>();
  return account;
}

std::vector<Column> scanAll(const Table &table, const ScanRequest &request) {
  std::vector<Column> result(request.columns.size());
  const auto scan = table.scan(request, *memory());
  const auto reader = scan->openReader();
  while (reader->nextMorsel()) {
    while (const Batch *batch = reader->nextBatch()) {
      for (size_t i = 0; i < result.size(); ++i) {
        const Vector &vector = batch->columns[i];
        EXPECT_EQ(vector.nulls != nullptr, request.columns[i].nullable);
        for (int64_t row = 0; row < batch->size; ++row)
          result[i].push_back(valueOf(table, request.columns[i], vector, row));
      }
    }
  }
  return result;
}

std::string spellColumn(const Table &table, size_t column,
                        std::vector<ScanFilter> filters) {
  const ScanRequest request{{{column, table.schema()[column].type.physical()}},
                            std::move(filters)};
  std::string text;
  const std::vector<Column> found = scanAll(table, request);
  for (const Value &value : found.front())
    text += (text.empty() ? "" : ",") + value.str();
  return text;
}

void checkScans(Random &random, const Rows &rows, const Table &table) {
  RC_ASSERT(table.exactRows() == rows.size());
  for (size_t i = 0; i < rows.columns.size(); ++i) {
    RC_ASSERT(table.schema()[i].type == rows.schema[i].type);
    RC_ASSERT(fits(rows.columns[i], table.statistics(i)));
  }
  for (int round = 0; round < 6; ++round) {
    const ScanRequest request = random.request(rows, table);
    const std::vector<Column> found = scanAll(table, request);
    std::vector<size_t> expected;
    for (size_t row = 0; row < rows.size(); ++row)
      if (passesAll(rows, row, request))
        expected.push_back(row);
    for (size_t i = 0; i < found.size(); ++i) {
      const Column &column = rows.columns[request.columns[i].column];
      RC_ASSERT(std::ranges::equal(
          found[i], expected, isSame, {},
          [&](size_t row) -> const Value & { return column[row]; }));
    }
    const double share = table.estimateSelectivity(request.filters).value_or(0);
    RC_ASSERT((share >= 0 && share <= 1.001));
  }
}

std::string errorOf(const std::function<void()> &action) {
  try {
    action();
  } catch (const Error &error) {
    return error.what();
  }
  return "";
}

} // namespace plait::test
