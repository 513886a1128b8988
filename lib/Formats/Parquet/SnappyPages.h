#pragma once

#include "plait/Support/Memory.h"

#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/metadata.h>

namespace plait::formats {

/// Reads the pages of a column as Arrow does, but with Plait's own Snappy.
/// Gives null for a column that is stored in any other way.
std::unique_ptr<parquet::PageReader>
readSnappyPages(std::shared_ptr<arrow::io::RandomAccessFile> file,
                const parquet::FileMetaData &footer,
                const parquet::ColumnChunkMetaData &chunk,
                parquet::ReaderProperties properties, MemoryAccount &memory);

} // namespace plait::formats
