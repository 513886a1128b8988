#include "ArrowStatus.h"
#include "Encoder.h"
#include "InOrder.h"
#include "RecordBatches.h"
#include "plait/Support/Text.h"

#include <arrow/io/interfaces.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/writer.h>

namespace plait::formats {
namespace {

namespace ipc = arrow::ipc;

class ArrowEncoder final : public Encoder {
public:
  ArrowEncoder(const Schema &schema, const ipc::IpcWriteOptions &options,
               bool isStream, Output output)
      : schema(schema), options(options), output(std::move(output)) {
    const std::shared_ptr<arrow::Schema> fields = arrowSchemaOf(schema);
    writer = orThrow(isStream ? ipc::internal::MakePayloadStreamWriter(
                                    this->output.get(), options)
                              : ipc::internal::MakePayloadFileWriter(
                                    this->output.get(), fields, options));
    ipc::IpcPayload payload;
    orThrow(ipc::GetSchemaPayload(
        *fields, options, ipc::DictionaryFieldMapper(*fields), &payload));
    orThrow(writer->Start());
    orThrow(writer->WritePayload(payload));
  }

  void write(const Writer::Chunks &chunks) override {
    makeInOrder(
        chunks.size(),
        [&](size_t i) {
          std::vector<ipc::IpcPayload> payloads;
          for (const auto &batch : recordBatchesOf(schema, chunks[i]))
            orThrow(ipc::GetRecordBatchPayload(*batch, options,
                                               &payloads.emplace_back()));
          return payloads;
        },
        [&](const std::vector<ipc::IpcPayload> &payloads) {
          for (const ipc::IpcPayload &payload : payloads)
            orThrow(writer->WritePayload(payload));
        });
  }

  void finish() override { orThrow(writer->Close()); }

private:
  const Schema &schema;
  const ipc::IpcWriteOptions &options;
  Output output;
  std::unique_ptr<ipc::internal::IpcPayloadWriter> writer;
};

} // namespace

OutputFormat arrowOutput(const OutputRequest &request) {
  ipc::IpcWriteOptions options;
  options.use_threads = false;
  options.memory_pool = arrow::system_memory_pool();
  const auto codec = request.options.choice(
      {"compression"}, {"zstd", "lz4", "none", "uncompressed"});
  if (codec == "zstd" || codec == "lz4")
    options.codec = orThrow(arrow::util::Codec::Create(
        codec == "zstd" ? arrow::Compression::ZSTD
                        : arrow::Compression::LZ4_FRAME));
  const bool isStream = foldCase(request.path).ends_with(".arrows");
  return {.extension = ".arrow",
          .open = [&schema = request.schema, options, isStream](Output output) {
            return std::make_unique<ArrowEncoder>(schema, options, isStream,
                                                  std::move(output));
          }};
}

} // namespace plait::formats
