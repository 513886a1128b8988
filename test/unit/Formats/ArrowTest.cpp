#include "ArrowTables.h"
#include "plait/Formats/ArrowInterop.h"
#include "plait/Support/Error.h"

#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/util/key_value_metadata.h>
#include <gmock/gmock.h>

namespace plait::test {
namespace {

using testing::HasSubstr;

std::shared_ptr<const Table> fromArrow(const ArrowTable &table) {
  ArrowArrayStream stream;
  EXPECT_TRUE(arrow::ExportRecordBatchReader(
                  std::make_shared<arrow::TableBatchReader>(table), &stream)
                  .ok());
  return formats::importArrow(&stream);
}

std::shared_ptr<arrow::Array> arrayOf(const ArrowTable &table) {
  return table->column(0)->chunk(0);
}

ArrowTable categorical(const std::shared_ptr<arrow::Array> &indices,
                       const std::string &entries) {
  return column(std::make_shared<arrow::DictionaryArray>(
      arrow::dictionary(indices->type(), arrow::utf8()), indices,
      arrayOf(column(arrow::utf8(), entries))));
}

TEST(Arrow, ExportedRowsScanTheSameOnceImported) {
  forSeeds(150, [](Random &random) {
    Rows rows = random.rows();
    const ArrowTable table = toArrow(rows, random.pick({70, 2048, 9999}));
    EXPECT_TRUE(table->ValidateFull().ok());
    const auto skipped =
        static_cast<int64_t>(random.below(rows.size() / 4 + 1));
    // A chunk points into the rows, so they must stay as they are.
    Rows rest = rows;
    for (Column &values : rest.columns)
      values.erase(values.begin(), values.begin() + skipped);
    checkScans(random, rest, *fromArrow(table->Slice(skipped)));
  });
}

TEST(Arrow, ImportsEveryFlatType) {
  std::vector<Conversion> all = commonConversions();
  all.insert(all.end(), {{arrow::duration(arrow::TimeUnit::SECOND), "[-90]",
                          "INTERVAL -00:01:30"},
                         {arrow::duration(arrow::TimeUnit::NANO), "[2500]",
                          "INTERVAL 00:00:00.000002"},
                         {arrow::month_interval(), "[24]", "INTERVAL 2 years"},
                         {arrow::day_time_interval(), "[[2, 1000]]",
                          "INTERVAL 2 days 00:00:01"}});
  for (const auto &[type, json, expected] : all)
    EXPECT_EQ(describe(*fromArrow(column(type, json))), expected);
}

TEST(Arrow, AListOfAnUnsupportedTypeIsUnsupported) {
  const auto table =
      fromArrow(column(arrow::list(arrow::decimal256(50, 0)), R"([["1"]])"));
  EXPECT_THAT(table->schema().front().unsupportedType, HasSubstr("list"));
  EXPECT_EQ(table->exactRows(), 1U);
}

TEST(Arrow, CategoricalsHaveNullsInIndicesAndInEntries) {
  const auto indices = arrayOf(column(arrow::int8(), "[2, null, 1, 0]"));
  // As pandas does.
  indices->data()->GetMutableValues<int8_t>(1)[1] = -1;
  const auto table = fromArrow(categorical(indices, R"(["a", null, "c"])"));
  EXPECT_EQ(describe(*table), "TEXT c,NULL,NULL,a");
  EXPECT_EQ(spellColumn(*table, 0, {{0, SetFilter{{"a"}, true}}}), "c");
}

TEST(Arrow, ImpossibleValuesAreErrors) {
  const auto errorIn = [](const ArrowTable &table) {
    return errorOf([&] { describe(*fromArrow(table)); });
  };
  EXPECT_THAT(
      errorIn(categorical(arrayOf(column(arrow::uint32(), "[1]")), R"(["a"])")),
      HasSubstr("\"x\": an index lies outside its dictionary"));
  EXPECT_THAT(errorIn(column(arrow::timestamp(arrow::TimeUnit::SECOND),
                             "[9000000000000000000]")),
              HasSubstr("out of range for TIMESTAMP"));
  const auto digits = arrayOf(column(arrow::int32(), "[1000]"));
  EXPECT_THAT(errorIn(column(*digits->View(arrow::decimal32(3, 0)))),
              HasSubstr("out of range for DECIMAL(3,0)"));
}

TEST(Arrow, AHugeBatchIsScannedInPlaceInSeveralMorsels) {
  const std::vector<int64_t> numbers(200'000, 7);
  const auto table = fromArrow(column(std::make_shared<arrow::Int64Array>(
      numbers.size(), arrow::Buffer::Wrap(numbers))));
  const auto scan = table->scan({{{0, PhysicalType::Int64, false}}}, *memory());
  const auto reader = scan->openReader();
  ASSERT_EQ(reader->nextMorsel(), 0U);
  EXPECT_EQ(reader->nextBatch()->columns[0].values, numbers.data());
  EXPECT_EQ(reader->nextMorsel(), 1U);
}

TEST(Arrow, ExportedFieldsCarryTheirTypeAndOid) {
  Rows rows;
  rows.add("price", LogicalType::decimal(9, 2), {});
  rows.add("at", TypeId::TimestampTz, {});
  const auto schema = toArrow(rows, 1)->schema();
  EXPECT_EQ(schema->field(0)->type()->ToString(), "decimal128(9, 2)");
  EXPECT_EQ(*schema->field(0)->metadata()->Get("postgres.oid"), "1700");
  EXPECT_EQ(schema->field(1)->type()->ToString(), "timestamp[us, tz=UTC]");
}

TEST(Arrow, AnErrorOfTheSourceReachesTheConsumer) {
  ArrowArrayStream stream;
  formats::exportArrow(
      {{"x", TypeId::Integer}},
      []() -> std::shared_ptr<const storage::Chunk> {
        throw Error("division by zero");
      },
      &stream);
  EXPECT_THAT(errorOf([&] { formats::importArrow(&stream); }),
              HasSubstr("division by zero"));
}

TEST(Arrow, EachBatchMayHaveItsOwnDictionary) {
  const auto indices = arrayOf(column(arrow::int8(), "[1, 0]"));
  const ArrowTable first = categorical(indices, R"(["a", "b"])");
  const auto table = fromArrow(*arrow::ConcatenateTables(
      {first, first, categorical(indices, R"([null, "a"])"),
       categorical(indices, "[null, null]")}));
  EXPECT_EQ(describe(*table), "TEXT b,a,b,a,a,NULL,NULL,NULL");
  EXPECT_EQ(spellColumn(*table, 0, {{0, SetFilter{{"a"}}}}), "a,a,a");
}

} // namespace
} // namespace plait::test
