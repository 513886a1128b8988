#include "ArrowStatus.h"
#include "Encoder.h"
#include "RecordBatches.h"
#include "plait/Support/Platform.h"

#include <arrow/array/builder_binary.h>
#include <arrow/record_batch.h>
#include <arrow/util/thread_pool.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_writer.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <tbb/task_group.h>

#include <unordered_set>

namespace plait::formats {
namespace {

/// Lets Arrow encode the columns of a batch on our threads. Arrow spawns a task
/// for each and then sleeps, so this thread joins in before the last returns.
class ColumnExecutor final : public arrow::internal::Executor {
public:
  explicit ColumnExecutor(size_t columns) : columns(columns) {}
  ~ColumnExecutor() noexcept override = default;

  int GetCapacity() override { return tbb::this_task_arena::max_concurrency(); }

private:
  using Task = arrow::internal::FnOnce<void()>;

  arrow::Status SpawnReal(arrow::internal::TaskHints, Task task,
                          arrow::StopToken, StopCallback &&) override {
    group.run([once = std::make_shared<Task>(std::move(task))] {
      std::move (*once)();
    });
    if (++spawned % columns == 0)
      group.wait();
    return arrow::Status::OK();
  }

  size_t columns;
  size_t spawned = 0;
  tbb::task_group group;
};

constexpr int kIntervalSize = 12;

/// Parquet's interval is three unsigned numbers: months, days and milliseconds.
std::shared_ptr<arrow::Array> packIntervals(const arrow::Array &array) {
  using Parts = arrow::MonthDayNanoIntervalType::c_type;
  constexpr int64_t kNanosPerMilli = 1'000'000;
  arrow::FixedSizeBinaryBuilder builder(
      arrow::fixed_size_binary(kIntervalSize));
  for (int64_t row = 0; row < array.length(); ++row) {
    if (array.IsNull(row)) {
      orThrow(builder.AppendNull());
      continue;
    }
    const auto [months, days, nanos] = array.data()->GetValues<Parts>(1)[row];
    const int64_t millis = nanos / kNanosPerMilli;
    if (months < 0 || days < 0 || nanos < 0 || millis > UINT32_MAX ||
        nanos % kNanosPerMilli != 0)
      throw Error("Parquet holds no INTERVAL that is negative, is finer than "
                  "milliseconds or has over 1193 hours; cast it to TEXT");
    const std::array parts{months, days, static_cast<int32_t>(millis)};
    orThrow(builder.Append(reinterpret_cast<const uint8_t *>(parts.data())));
  }
  return orThrow(builder.Finish());
}

/// Whether a dictionary of a column's values would cost time and save nothing.
bool rarelyRepeats(const storage::Chunk &chunk, size_t column) {
  constexpr size_t kFewestRows = 1024;
  constexpr size_t kSampledRows = 4096;
  const size_t rows = std::min(chunk.size(), kSampledRows);
  const PhysicalType type = chunk.format(column).type;
  const size_t width = byteWidth(type);
  std::unordered_set<std::string_view> seen;
  for (size_t row = 0; rows >= kFewestRows && row < rows; ++row)
    seen.insert(type == PhysicalType::String
                    ? chunk.values<StringView>(column)[row].view()
                    : std::string_view(chunk.values<char>(column) + row * width,
                                       width));
  return 100 * seen.size() > 95 * rows;
}

bool isShortDecimal(LogicalType type) {
  return type.id == TypeId::Decimal && type.physical() == PhysicalType::Int64;
}

/// Short decimals pass through Arrow as the integers that Parquet stores, which
/// saves widening them to 128 bits and back.
Schema withBareDecimals(Schema schema) {
  for (Field &field : schema)
    if (isShortDecimal(field.type))
      field.type = TypeId::BigInt;
  return schema;
}

/// The node of a type that Arrow is not told of; null for any other.
parquet::schema::NodePtr ownNode(const Field &field) {
  using parquet::schema::PrimitiveNode;
  constexpr auto kOptional = parquet::Repetition::OPTIONAL;
  if (isShortDecimal(field.type))
    return PrimitiveNode::Make(
        field.name, kOptional,
        parquet::LogicalType::Decimal(field.type.precision, field.type.scale),
        parquet::Type::INT64);
  if (field.type == TypeId::Interval)
    return PrimitiveNode::Make(
        field.name, kOptional, parquet::LogicalType::Interval(),
        parquet::Type::FIXED_LEN_BYTE_ARRAY, kIntervalSize);
  return nullptr;
}

/// Each `write` makes a row group.
class ParquetEncoder final : public Encoder {
public:
  ParquetEncoder(const Schema &schema,
                 parquet::WriterProperties::Builder settings, Output output)
      : schema(schema), exported(withBareDecimals(schema)),
        settings(std::move(settings)), output(std::move(output)),
        fields(arrowSchemaOf(exported)), executor(schema.size()) {
    for (int i = 0; i < std::ssize(schema); ++i)
      if (schema[i].type == TypeId::Interval)
        fields = orThrow(
            fields->SetField(i, fields->field(i)->WithType(
                                    arrow::fixed_size_binary(kIntervalSize))));
  }

  void write(const Writer::Chunks &chunks) override {
    if (!writer)
      start(chunks.front().get());
    for (const auto &chunk : chunks)
      rowsSinceRelease += chunk->size();
    if (rowsSinceRelease >= kRowsPerRelease) {
      rowsSinceRelease = 0;
      // Each row group leaves a little metadata among the large buffers that
      // it frees, and the heap would grow with the gaps.
      platform::trimHeap();
    }
    std::vector<arrow::RecordBatchVector> batches(chunks.size());
    // Closing the group before is work for one thread, so the others go ahead.
    tbb::parallel_invoke(
        [&] {
          tbb::parallel_for(size_t{0}, chunks.size(),
                            [&](size_t i) { batches[i] = convert(chunks[i]); });
        },
        [&] { orThrow(writer->NewBufferedRowGroup()); });
    for (const arrow::RecordBatchVector &some : batches)
      for (const auto &batch : some)
        orThrow(writer->WriteRecordBatch(*batch));
  }

  void finish() override {
    if (!writer)
      start(nullptr);
    orThrow(writer->Close());
  }

private:
  static constexpr size_t kRowsPerRelease = size_t{1} << 19;

  void start(const storage::Chunk *sample) {
    for (size_t column = 0; sample && column < schema.size(); ++column)
      if (rarelyRepeats(*sample, column))
        settings.disable_dictionary(schema[column].name);
    const auto properties = settings.build();
    const auto options = parquet::ArrowWriterProperties::Builder()
                             .set_use_threads(true)
                             ->set_executor(&executor)
                             ->build();
    orThrow(parquet::arrow::FileWriter::Make(
        properties->memory_pool(),
        parquet::ParquetFileWriter::Open(
            std::move(output), describe(*properties, *options), properties),
        fields, options, &writer));
  }

  std::shared_ptr<parquet::schema::GroupNode>
  describe(const parquet::WriterProperties &properties,
           const parquet::ArrowWriterProperties &options) const {
    using namespace parquet::schema;
    std::shared_ptr<parquet::SchemaDescriptor> usual;
    orThrow(parquet::arrow::ToParquetSchema(fields.get(), properties, options,
                                            &usual));
    NodeVector nodes;
    for (int i = 0; i < std::ssize(schema); ++i) {
      const NodePtr own = ownNode(schema[i]);
      nodes.push_back(own ? own : usual->group_node()->field(i));
    }
    return std::static_pointer_cast<GroupNode>(
        GroupNode::Make("schema", parquet::Repetition::REQUIRED, nodes));
  }

  arrow::RecordBatchVector
  convert(const std::shared_ptr<const storage::Chunk> &chunk) const {
    arrow::RecordBatchVector batches = recordBatchesOf(exported, chunk);
    for (auto &batch : batches)
      for (int i = 0; i < std::ssize(schema); ++i)
        if (schema[i].type == TypeId::Interval)
          batch = orThrow(batch->SetColumn(i, fields->field(i),
                                           packIntervals(*batch->column(i))));
    return batches;
  }

  const Schema &schema;
  Schema exported;
  parquet::WriterProperties::Builder settings;
  Output output;
  std::shared_ptr<arrow::Schema> fields;
  ColumnExecutor executor;
  size_t rowsSinceRelease = 0;
  std::unique_ptr<parquet::arrow::FileWriter> writer;
};

} // namespace

OutputFormat parquetOutput(const OutputRequest &request) {
  constexpr uint64_t kUsualGroupRows = 122'880;
  const std::string codec =
      request.options
          .choice({"compression", "codec"},
                  {"snappy", "zstd", "gzip", "brotli", "lz4", "lz4_raw", "none",
                   "uncompressed"})
          .value_or("snappy");
  const std::optional<uint64_t> groupRows =
      request.options.count({"row_group_size"});
  if (groupRows == 0U)
    request.options.reject("row_group_size", "a whole number from 1 up", "0");

  parquet::WriterProperties::Builder builder;
  builder.memory_pool(arrow::default_memory_pool())
      ->write_batch_size(kBatchSize * 4)
      ->set_size_statistics_level(parquet::SizeStatisticsLevel::None)
      ->enable_store_decimal_as_integer()
      ->compression(orThrow(arrow::util::Codec::GetCompressionType(
          codec == "none" ? "uncompressed"
                          : (codec == "lz4" ? "lz4_raw" : codec))));
  if (groupRows)
    builder.max_row_group_length(static_cast<int64_t>(*groupRows));
  if (const auto level = request.options.count({"compression_level"}))
    builder.compression_level(static_cast<int>(std::min<uint64_t>(*level, 99)));
  return {.extension = ".parquet",
          .groupRows = groupRows.value_or(kUsualGroupRows),
          .open = [&schema = request.schema, builder](Output output) {
            return std::make_unique<ParquetEncoder>(schema, builder,
                                                    std::move(output));
          }};
}

} // namespace plait::formats
