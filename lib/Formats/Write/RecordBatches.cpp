#include "RecordBatches.h"

#include "ArrowStatus.h"
#include "plait/Formats/ArrowInterop.h"

#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>

namespace plait::formats {

static std::shared_ptr<arrow::RecordBatchReader>
readerOf(const Schema &schema, std::shared_ptr<const storage::Chunk> chunk) {
  ArrowArrayStream stream{};
  exportArrow(
      schema, [rest = std::move(chunk)]() mutable { return std::move(rest); },
      &stream);
  return orThrow(arrow::ImportRecordBatchReader(&stream));
}

std::shared_ptr<arrow::Schema> arrowSchemaOf(const Schema &schema) {
  return readerOf(schema, nullptr)->schema();
}

arrow::RecordBatchVector
recordBatchesOf(const Schema &schema,
                std::shared_ptr<const storage::Chunk> chunk) {
  return orThrow(readerOf(schema, std::move(chunk))->ToRecordBatches());
}

} // namespace plait::formats
