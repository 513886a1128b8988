#pragma once

#include "plait/Formats/Writer.h"

#include <arrow/type_fwd.h>

namespace plait::formats {

std::shared_ptr<arrow::Schema> arrowSchemaOf(const Schema &schema);

/// The rows as `exportArrow` gives them.
arrow::RecordBatchVector
recordBatchesOf(const Schema &schema,
                std::shared_ptr<const storage::Chunk> chunk);

} // namespace plait::formats
