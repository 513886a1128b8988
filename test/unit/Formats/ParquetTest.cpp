#include "ArrowTables.h"
#include "plait/Formats/Files.h"

#include <arrow/io/file.h>
#include <gmock/gmock.h>
#include <parquet/arrow/writer.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>

#include <filesystem>
#include <fstream>

namespace plait::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using Bound = RangeFilter::Bound;
using Options = parquet::WriterProperties::Builder;

std::shared_ptr<const Table> open(const std::string &pattern) {
  return formats::openFiles({.patterns = {pattern}}, memory());
}

std::string errorIn(const std::string &pattern) {
  return errorOf([&] { describe(*open(pattern)); });
}

std::string bytesOf(const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

void overwrite(const std::string &path, const std::string &bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

class Parquet : public testing::Test {
protected:
  Parquet() { folder = mkdtemp(folder.data()) + std::string("/"); }
  ~Parquet() override { fs::remove_all(folder); }

  std::string
  write(const ArrowTable &table, const std::string &name = "t.parquet",
        Options options = {},
        const std::shared_ptr<parquet::ArrowWriterProperties> &arrowOptions =
            parquet::default_arrow_writer_properties()) {
    const fs::path path = folder + name;
    fs::create_directories(path.parent_path());
    const arrow::Status status =
        parquet::arrow::WriteTable(*table, arrow::default_memory_pool(),
                                   *arrow::io::FileOutputStream::Open(path),
                                   1 << 20, options.build(), arrowOptions);
    EXPECT_TRUE(status.ok()) << status.ToString();
    return path;
  }

  /// Writes a column uncompressed, then replaces each `from` in the footer, or
  /// else in the pages, by `to`.
  std::string forge(const ArrowTable &table, bool inFooter,
                    const std::string &from, const std::string &to) {
    const std::string path = write(table);
    std::string bytes = bytesOf(path);
    uint32_t footerSize = 0;
    std::memcpy(&footerSize, &bytes[bytes.size() - 8], 4);
    const size_t footer = bytes.size() - 8 - footerSize;
    for (size_t at = 0; (at = bytes.find(from, at)) != std::string::npos; ++at)
      if ((at >= footer) == inFooter)
        bytes.replace(at, to.size(), to);
    overwrite(path, bytes);
    return path;
  }

  std::string folder = fs::temp_directory_path() / "plait-XXXXXX";
};

parquet::Encoding::type rareEncoding(Random &random, LogicalType type) {
  using parquet::Encoding;
  if (type == TypeId::Boolean)
    return Encoding::RLE;
  if (type.isString())
    return random.pick(
        {Encoding::DELTA_BYTE_ARRAY, Encoding::DELTA_LENGTH_BYTE_ARRAY});
  if (type.isFloat() || type.id == TypeId::Decimal)
    return Encoding::BYTE_STREAM_SPLIT;
  return Encoding::DELTA_BINARY_PACKED;
}

Options randomOptions(Random &random, const Schema &schema) {
  Options options;
  options.max_row_group_length(random.pick({700, 2500, 9999, 9999}))
      ->write_batch_size(random.pick({37, 1024}))
      ->data_pagesize(random.pick({100, 3000, 1 << 20}))
      ->dictionary_pagesize_limit(random.pick({300, 1 << 20}))
      ->compression(random.pick(
          {parquet::Compression::UNCOMPRESSED, parquet::Compression::SNAPPY}));
  if (random.oneIn(2))
    options.data_page_version(parquet::ParquetDataPageVersion::V2);
  if (random.oneIn(2))
    options.enable_store_decimal_as_integer();
  if (random.oneIn(4))
    options.disable_statistics();
  for (const Field &field : schema) {
    if (random.oneIn(2))
      options.disable_dictionary(field.name);
    if (random.oneIn(4))
      options.encoding(field.name, rareEncoding(random, field.type));
  }
  return options;
}

TEST_F(Parquet, ScansAgreeWithCompareHoweverTheFileIsWritten) {
  forSeeds(300, [&](Random &random) {
    Rows rows = random.rows();
    // Arrow writes no intervals to Parquet.
    while (std::ranges::count(rows.schema, TypeId::Interval, &Field::type) > 0)
      rows = random.rows();
    checkScans(random, rows,
               *open(write(toArrow(rows, 9999), "t.parquet",
                           randomOptions(random, rows.schema))));
  });
}

TEST_F(Parquet, ReadsEveryFlatType) {
  for (const auto &[type, json, expected] : commonConversions())
    EXPECT_EQ(describe(*open(write(column(type, json)))), expected);
}

TEST_F(Parquet, ReadsInt96FromYearOneTo9999) {
  const auto table = column(arrow::timestamp(arrow::TimeUnit::MICRO),
                            R"(["0001-01-01", "9999-12-31 23:59:59.999999"])");
  const auto int96 = parquet::ArrowWriterProperties::Builder()
                         .enable_deprecated_int96_timestamps()
                         ->build();
  EXPECT_EQ(describe(*open(write(table, "t.parquet", {}, int96))),
            "TIMESTAMP 0001-01-01 00:00:00,9999-12-31 23:59:59.999999");
}

TEST_F(Parquet, ReadsNestedColumnsBesideFlatOnes) {
  const auto nested = column(arrow::list(arrow::int8()), "[[1, 2], []]");
  const auto flat = column(arrow::int8(), "[3, 4]", "y");
  const auto table =
      open(write(*nested->AddColumn(1, flat->field(0), flat->column(0))));
  EXPECT_EQ(spellColumn(*table, 0), "[1, 2],[]");
  EXPECT_EQ(spellColumn(*table, 1), "3,4");
}

TEST_F(Parquet, StatisticsLeaveNanOut) {
  const auto table = open(PLAIT_INPUTS "/nan.parquet");
  EXPECT_EQ(spellColumn(*table, 0, {{0, RangeFilter{Bound{100.0, false}}}}),
            "NaN");
  EXPECT_EQ(spellColumn(*table, 0, {{0, SetFilter{{8.0}, true}}}), "NaN");
}

TEST_F(Parquet, ColumnsAreMatchedByName) {
  const auto table = open(PLAIT_INPUTS "/order?.parquet");
  EXPECT_EQ(table->schema()[0].name, "lo");
  EXPECT_EQ(spellColumn(*table, 0), "1,2");
  EXPECT_EQ(spellColumn(*table, 1), "100,200");
}

TEST_F(Parquet, FilesAreSortedAndMayLackColumns) {
  write(column(arrow::int8(), "[3]", "N"), "c[1]/deep/1.parquet");
  write(column(arrow::utf8(), R"(["b"])", "s"), "b.parquet");
  write(column(arrow::int64(), "[1]", "n"), "a.parquet");
  const auto table = open(folder + "**/*.parquet");
  EXPECT_EQ(describe(*table), "BIGINT 1,NULL,3");
  EXPECT_EQ(spellColumn(*table, 1), "NULL,b,NULL");
  EXPECT_EQ(describe(*open(folder + "c[1]/deep/1.parquet")), "TINYINT 3");
}

TEST_F(Parquet, TypesAreWidenedAcrossFiles) {
  const auto both = [&](const ArrowTable &a, const ArrowTable &b) {
    write(a, "a.parquet");
    write(b, "b.parquet");
    return open(folder + "*");
  };
  const auto seven = column(arrow::int32(), "[7]");
  const auto cents = column(arrow::decimal128(4, 2), R"(["1.25"])");
  const auto decimals = both(seven, cents);
  EXPECT_EQ(describe(*decimals), "DECIMAL(12,2) 7.00,1.25");
  EXPECT_TRUE((decimals->statistics(0).range == IntegerRange{125, 700}));
  EXPECT_EQ(describe(*both(cents, column(arrow::float32(), "[0.5]"))),
            "DOUBLE 1.25,0.5");
  EXPECT_EQ(describe(*both(column(arrow::null(), "[null]"), seven)),
            "INTEGER NULL,7");
  EXPECT_EQ(
      describe(*both(column(arrow::date32(), "[1]"),
                     column(arrow::timestamp(arrow::TimeUnit::NANO), "[0]"))),
      "TIMESTAMP_NS 1970-01-02 00:00:00,1970-01-01 00:00:00");
  EXPECT_THAT(
      both(seven, column(arrow::utf8(), "[]"))->schema()[0].unsupportedType,
      AllOf(HasSubstr("TEXT in"), HasSubstr("b.parquet\" but INTEGER")));
}

TEST_F(Parquet, TheFooterPrunesAndEstimates) {
  Rows rows;
  rows.add("n", TypeId::Integer, {});
  for (int32_t n = 0; n < 1000; ++n)
    rows.columns[0].emplace_back(n / 10);
  const auto table = open(write(toArrow(rows, 1000), "t.parquet",
                                *Options().max_row_group_length(100)));
  EXPECT_FALSE(table->statistics(0).nullable);
  EXPECT_EQ(table->statistics(0).distinctValues, 100);
  const std::vector<ScanFilter> filters = {
      {0, RangeFilter{.lower = Bound{12}}},
      {0, RangeFilter{.upper = Bound{17, false}}}};
  EXPECT_NEAR(*table->estimateSelectivity(filters), 0.05, 1e-9);

  const auto scan = table->scan({.filters = filters}, *memory());
  const auto reader = scan->openReader();
  while (const auto morsel = reader->nextMorsel())
    EXPECT_EQ(reader->nextBatch() != nullptr, *morsel == 1);
}

TEST_F(Parquet, PagesAreChargedToTheAccount) {
  const auto table = open(
      write(column(arrow::utf8(), "[\"" + std::string(1 << 20, 'a') + "\"]")));
  MemoryAccount account;
  account.setLimit(500'000);
  EXPECT_THAT(errorOf([&] {
                const auto scan =
                    table->scan({{{0, PhysicalType::String}}}, account);
                const auto reader = scan->openReader();
                reader->nextMorsel();
                reader->nextBatch();
              }),
              HasSubstr("memory_limit"));
  EXPECT_EQ(account.used(), 0U);
}

TEST_F(Parquet, UntrueStatisticsAndInvalidTextAreErrors) {
  const auto numbers = column(arrow::int32(), "[1, 2054847098]");
  EXPECT_THAT(
      errorIn(forge(numbers, true, "zzzz", "aaaa")),
      AllOf(HasSubstr("column \"x\" of"), HasSubstr("outside the range")));
  const auto texts = column(arrow::utf8(), R"(["zzzz"])");
  EXPECT_THAT(errorIn(forge(texts, false, "zzzz", "z\xff")),
              HasSubstr("not valid UTF-8"));
}

TEST_F(Parquet, BadFilesAreNamed) {
  const std::string path = write(column(arrow::int32(), "[1, 2]"));
  const auto opened = open(path);
  const auto names = [&](const char *cause) {
    return AllOf(HasSubstr(folder), HasSubstr(cause));
  };
  fs::resize_file(path, fs::file_size(path) - 1);
  EXPECT_THAT(errorOf([&] { describe(*opened); }), names("changed after"));
  EXPECT_THAT(errorIn(path), names("not a parquet file"));
  fs::resize_file(path, 0);
  EXPECT_THAT(errorIn(path), names("is empty"));
  EXPECT_THAT(errorIn(folder + "none.parquet"), names("No such file"));
  EXPECT_THAT(errorIn(folder + "*.pq"), names("no file matches"));
  EXPECT_THAT(errorIn(folder), names("is a folder"));
}

TEST_F(Parquet, DamageGivesAnErrorOrRowsThatKeepThePromises) {
  int errors = 0;
  forSeeds(40, [&](Random &random) {
    const bool isText = random.oneIn(2);
    Rows rows;
    rows.add("x", isText ? TypeId::Text : TypeId::BigInt, Column(300));
    for (Value &value : rows.columns[0])
      if (const auto n = static_cast<int64_t>(random.below(50)); n != 0)
        value = isText ? Value(std::string(n, 'a')) : Value(n);
    const std::string path = write(toArrow(rows, 300), "t.parquet",
                                   randomOptions(random, rows.schema));
    const std::string whole = bytesOf(path);
    for (int round = 0; round < 50; ++round) {
      std::string bytes = whole;
      bytes[random.below(bytes.size())] = static_cast<char>(random.below(256));
      overwrite(path, bytes);
      const std::string error = errorOf([&] {
        const auto table = open(path);
        if (table->schema().empty())
          return;
        const auto found =
            scanAll(*table, {{{0, table->schema().front().type.physical()}}});
        EXPECT_EQ(found.front().size(), table->exactRows());
        EXPECT_TRUE(fits(found.front(), table->statistics(0)));
      });
      errors += error.empty() ? 0 : 1;
      EXPECT_TRUE(error.empty() || error.find(path) != std::string::npos)
          << error;
    }
  });
  EXPECT_GT(errors, 200);
}

TEST_F(Parquet, ReadsRequiredDecimalsOfAnyLength) {
  using namespace parquet::schema;
  const std::string path = folder + "t.parquet";
  const auto leaf = PrimitiveNode::Make("x", parquet::Repetition::REQUIRED,
                                        parquet::LogicalType::Decimal(30, 1),
                                        parquet::Type::BYTE_ARRAY);
  const auto writer = parquet::ParquetFileWriter::Open(
      *arrow::io::FileOutputStream::Open(path),
      std::static_pointer_cast<GroupNode>(
          GroupNode::Make("root", parquet::Repetition::REQUIRED, {leaf})));
  const std::array values = {parquet::ByteArray(std::string_view("\xfe")),
                             parquet::ByteArray(std::string_view("\x01\x01"))};
  dynamic_cast<parquet::ByteArrayWriter &>(
      *writer->AppendRowGroup()->NextColumn())
      .WriteBatch(2, nullptr, nullptr, values.data());
  writer->Close();
  EXPECT_EQ(describe(*open(path)), "DECIMAL(30,1) -0.2,25.7");
}

TEST_F(Parquet, NamesThatDifferOnlyInCaseAreNumbered) {
  const auto upper = column(arrow::int8(), "[2]", "X");
  const auto table =
      open(write(*column(arrow::int8(), "[1]")
                      ->AddColumn(1, upper->field(0), upper->column(0))));
  EXPECT_EQ(table->schema()[1].name, "X_1");
  EXPECT_EQ(spellColumn(*table, 1), "2");
}

TEST_F(Parquet, TheExtensionOrTheRequestNamesTheFormat) {
  FileRequest request{
      .patterns = {write(column(arrow::int8(), "[1]"), "t.bin")}};
  const auto error = [&] {
    return errorOf([&] { formats::openFiles(request, memory()); });
  };
  EXPECT_THAT(error(), HasSubstr("extension names no format"));
  request.format = "parquet";
  EXPECT_EQ(error(), "");
  request.options = {{"header", true}};
  EXPECT_THAT(error(), HasSubstr("no option \"header\""));
}

} // namespace
} // namespace plait::test
