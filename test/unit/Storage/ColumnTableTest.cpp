#include "plait/Storage/ColumnTable.h"
#include "ScanOracle.h"
#include "plait/Storage/Simd.h"

#include <gmock/gmock.h>
#include <hwy/targets.h>

namespace plait::test {
namespace {

using storage::TableWriter;
using Bound = RangeFilter::Bound;

void append(TableWriter &writer, uint64_t morsel, const Rows &rows,
            size_t first, size_t end) {
  for (; first < end; first += kBatchSize) {
    const auto chunk = rows.chunk(first, std::min(first + kBatchSize, end));
    std::vector<Vector> vectors(chunk->columnCount());
    for (size_t i = 0; i < vectors.size(); ++i)
      vectors[i] = chunk->vector(i);
    writer.append(morsel,
                  {static_cast<int64_t>(chunk->size()), vectors.data()});
  }
}

std::shared_ptr<const Table>
load(const Rows &rows, std::shared_ptr<MemoryAccount> account = memory()) {
  const auto builder = storage::createTable(rows.schema, std::move(account));
  append(builder->addWriter(), 0, rows, 0, rows.size());
  return builder->finish();
}

/// In several statements, each with two writers that take morsels at random.
std::shared_ptr<const Table> loadPiecemeal(Random &random, const Rows &rows) {
  auto table = storage::createTable(rows.schema, memory())->finish();
  for (size_t first = 0; first < rows.size();) {
    const auto builder = storage::extendTable(*table);
    const std::array writers = {&builder->addWriter(), &builder->addWriter()};
    const size_t morsels = 1 + random.below(4);
    const size_t size = 1 + (rows.size() - first) / (1 + random.below(6));
    for (size_t morsel = 0; morsel < morsels; ++morsel) {
      const size_t end = std::min(first + size, rows.size());
      append(*writers[random.below(2)], morsel, rows, std::exchange(first, end),
             end);
    }
    table = builder->finish();
  }
  return table;
}

template <typename Make>
Rows makeRows(LogicalType type, int64_t size, const Make &make) {
  Column values;
  for (int64_t row = 0; row < size; ++row)
    values.emplace_back(make(row));
  Rows rows;
  rows.add("x", type, std::move(values));
  return rows;
}

struct ScanCounts {
  size_t morsels = 0;
  size_t batches = 0;
  int64_t rows = 0;
};

ScanCounts count(const Table &table, std::vector<ScanFilter> filters = {}) {
  ScanCounts counts;
  const auto scan = table.scan({.filters = std::move(filters)}, *memory());
  for (const auto reader = scan->openReader(); reader->nextMorsel();) {
    ++counts.morsels;
    while (const Batch *batch = reader->nextBatch()) {
      ++counts.batches;
      counts.rows += batch->size;
    }
  }
  return counts;
}

/// Targets for which no code was built run that of the next best.
void onEveryTarget(const std::function<void()> &check) {
  const int64_t supported = hwy::SupportedTargets();
  for (const int64_t target : {HWY_AVX3_DL, HWY_AVX2, HWY_SSE2, HWY_NEON,
                               HWY_NEON_WITHOUT_AES, HWY_EMU128}) {
    if ((supported & target) == 0)
      continue;
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(supported & -target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(ColumnTable, ScansAgreeWithCompare) {
  onEveryTarget([] {
    forSeeds(100, [](Random &random) {
      const Rows rows = random.rows();
      checkScans(random, rows,
                 *(random.oneIn(2) ? load(rows) : loadPiecemeal(random, rows)));
    });
  });
}

TEST(Simd, UnpacksEveryWidthFromEveryPosition) {
  Random random(1);
  std::vector<uint8_t> bytes(500);
  std::ranges::generate(bytes, [&] { return random.below(256); });
  onEveryTarget([&] {
    for (unsigned width = 1; width <= 32; ++width) {
      const size_t first = random.below(20);
      const size_t count = bytes.size() * 8 / width - first;
      std::vector<uint32_t> expected(count);
      for (size_t bit = 0; bit < count * width; ++bit) {
        const size_t at = first * width + bit;
        expected[bit / width] |= ((bytes[at / 8] >> at % 8) & 1U)
                                 << bit % width;
      }
      std::vector<uint32_t> found(count + 16);
      storage::simd::unpackBits(bytes, width, first, count, found.data());
      found.resize(count);
      EXPECT_EQ(found, expected) << width;
    }
  });
}

class LargeTable : public testing::Test {
protected:
  static constexpr int64_t kRows = 200'000;

  static const Table &table() {
    static const auto loaded = [] {
      Rows rows = makeRows(TypeId::BigInt, kRows,
                           [](int64_t row) { return 5'000'000'000 + row; });
      const auto digit = [](int64_t row) { return row % 10; };
      rows.add("y", TypeId::BigInt,
               makeRows(TypeId::BigInt, kRows, digit).columns.front());
      return load(rows);
    }();
    return *loaded;
  }

  static ScanFilter keysBelow(int64_t row) {
    return {0, RangeFilter{.upper = Bound{5'000'000'000 + row, false}}};
  }
};

TEST_F(LargeTable, KnowsItsRangesAndDistinctValues) {
  const ColumnStatistics keys = table().statistics(0);
  EXPECT_FALSE(keys.nullable);
  EXPECT_TRUE((keys.range == IntegerRange{5'000'000'000, 5'000'199'999}));
  EXPECT_NEAR(keys.distinctValues, kRows, 0.05 * kRows);
  EXPECT_EQ(table().statistics(1).distinctValues, 10);
}

TEST_F(LargeTable, SkipsBlocksByTheirBounds) {
  const ScanCounts counts = count(table(), {keysBelow(10)});
  EXPECT_EQ(counts.rows, 10);
  EXPECT_EQ(counts.morsels, 4U);
  EXPECT_EQ(counts.batches, 32U);
  EXPECT_EQ(count(table(), {{1, KeyFilter{10, 20}}}).batches, 0U);
}

TEST_F(LargeTable, KeepsOnlyKeyFiltersThatPay) {
  const uint32_t one = 0b1000;
  EXPECT_EQ(count(table(), {{1, KeyFilter{0, 9, &one}}}).rows, kRows / 10);
  const uint32_t allButOne = ~one;
  EXPECT_GT(count(table(), {{1, KeyFilter{0, 9, &allButOne}}}).rows,
            0.97 * kRows);
}

TEST_F(LargeTable, EstimatesSelectivityFromItsSample) {
  const std::vector<ScanFilter> both = {
      keysBelow(kRows / 2), {1, SetFilter{{int64_t{1}, int64_t{7}}}}};
  EXPECT_NEAR(*table().estimateSelectivity(both), 0.1, 0.02);
  const ScanFilter key{0, SetFilter{{int64_t{5'000'000'001}}}};
  EXPECT_NEAR(*table().estimateSelectivity({&key, 1}) * kRows, 1, 0.1);
}

/// Each string comes `repeats` times.
Rows longStrings(int64_t distinct, int64_t repeats) {
  return makeRows(TypeId::Text, distinct * repeats, [=](int64_t row) {
    return "a string too long to inline " + std::to_string(row / repeats);
  });
}

std::shared_ptr<const Table> extendWith(const Table &table, const Rows &rows,
                                        size_t first, size_t end) {
  const auto builder = storage::extendTable(table);
  append(builder->addWriter(), 0, rows, first, end);
  return builder->finish();
}

TEST(ColumnTable, CodesFollowTheDictionaryAsItGrows) {
  const Rows rows = longStrings(8193, 2);
  auto full = storage::createTable(rows.schema, memory())->finish();
  full = extendWith(*extendWith(*full, rows, 0, 16000), rows, 16000, 16384);
  EXPECT_TRUE(
      extendWith(*full, rows, 16384, 16385)->statistics(0).dictionary.empty());

  const auto dictionary = full->statistics(0).dictionary;
  ASSERT_EQ(dictionary.size(), 8192U);
  EXPECT_TRUE(std::ranges::is_sorted(dictionary));
  const auto coded = scanAll(*full, {{{0, PhysicalType::Int16, false}}});
  for (size_t row = 0; row < 16384; ++row)
    ASSERT_EQ(coded[0][row].str(), rows.columns[0][row].str());
}

TEST(ColumnTable, AMergedBlockWithoutADictionaryEndsThatOfTheTable) {
  const Rows rows = longStrings(2000, 1);
  auto table = storage::createTable(rows.schema, memory())->finish();
  table = extendWith(*table, rows, 0, 1000);
  EXPECT_EQ(table->statistics(0).dictionary.size(), 1000U);
  table = extendWith(*table, rows, 1000, 2000);
  EXPECT_TRUE(table->statistics(0).dictionary.empty());
}

TEST(ColumnTable, SingleRowInsertsLeaveFewBlocks) {
  const Rows rows =
      makeRows(TypeId::BigInt, 5000, [](int64_t row) { return row; });
  const auto account = std::make_shared<MemoryAccount>();
  auto table = storage::createTable(rows.schema, account)->finish();
  for (size_t row = 0; row < rows.size(); ++row) {
    const auto builder = storage::extendTable(*table);
    append(builder->addWriter(), 0, rows, row, row + 1);
    table = builder->finish();
  }
  EXPECT_LE(count(*table).morsels, 13U);
  EXPECT_LT(account->used(), 20'000U);
  EXPECT_EQ(spellColumn(*table, 0), spellColumn(*load(rows), 0));
  table.reset();
  EXPECT_EQ(account->used(), 0U);
}

TEST(ColumnTable, InterleavedSmallMorselsBecomeOneBlockInOrder) {
  const Rows rows =
      makeRows(TypeId::BigInt, 6, [](int64_t row) { return row; });
  const auto builder = storage::createTable(rows.schema, memory());
  const std::array writers = {&builder->addWriter(), &builder->addWriter()};
  for (const size_t morsel : {1, 3, 0, 5, 2, 4})
    append(*writers[morsel % 2], morsel, rows, morsel, morsel + 1);
  const auto table = builder->finish();
  EXPECT_EQ(spellColumn(*table, 0), "0,1,2,3,4,5");
  EXPECT_EQ(count(*table).morsels, 1U);
}

TEST(ColumnTable, WideDecimalsThatLieCloseTakeAByteEach) {
  const LogicalType type = LogicalType::decimal(38, 0);
  const Rows rows = makeRows(type, 10'000, [&](int64_t row) {
    return Value(type, Datum::of(powerOfTen(30) + row % 256));
  });
  const auto account = std::make_shared<MemoryAccount>();
  const auto table = load(rows, account);
  EXPECT_LT(account->used(), 11'000U);

  account->setLimit(account->used());
  EXPECT_THAT(errorOf([&] { load(rows, account); }),
              testing::HasSubstr("out of memory"));
}

TEST(ColumnTable, BlocksCutFromSlabsKeepTheirRows) {
  constexpr int32_t kBatches = 1500;
  const auto builder = storage::createTable({{"x", TypeId::Integer}}, memory());
  TableWriter &writer = builder->addWriter();
  std::vector<int32_t> values(kBatchSize);
  const auto fill = [&](int32_t batch) {
    for (int32_t next = batch; int32_t &value : values)
      value = next += 1000;
  };
  for (int32_t batch = 0; batch < kBatches; ++batch) {
    fill(batch);
    const Vector vector{values.data()};
    writer.append(batch, {kBatchSize, &vector});
  }
  const auto table = builder->finish();
  const auto scan = table->scan({{{0, PhysicalType::Int32}}}, *memory());
  int32_t batches = 0;
  for (const auto reader = scan->openReader(); reader->nextMorsel();) {
    while (const Batch *batch = reader->nextBatch()) {
      fill(batches++);
      ASSERT_EQ(
          std::memcmp(batch->columns[0].values, values.data(), 4 * kBatchSize),
          0);
    }
  }
  EXPECT_EQ(batches, kBatches);
}

} // namespace
} // namespace plait::test
