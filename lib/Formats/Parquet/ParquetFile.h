#pragma once

#include "InputFile.h"
#include "ValueConverter.h"
#include "plait/Catalog/Table.h"

#include <parquet/file_reader.h>

namespace plait::formats {

/// A column of a file.
struct ParquetColumn {
  int leaf = 0;
  ValueFormat format;
  /// A nested column has these in place of `leaf`.
  std::vector<int> nestedLeaves;
};

struct OpenParquetFile {
  std::unique_ptr<parquet::PageReader> readPages(int group, int leaf,
                                                 MemoryAccount &memory) const;

  parquet::ReaderProperties properties;
  std::shared_ptr<arrow::io::RandomAccessFile> bytes;
  std::unique_ptr<parquet::ParquetFileReader> reader;
};

/// A file's footer. It holds no descriptor.
struct ParquetFile {
  explicit ParquetFile(InputFile input) : input(std::move(input)) {}

  /// Fills in the rest. Throws `Error`.
  void readFooter();

  /// Opens the file to read pages, one at a time, into `pool`.
  OpenParquetFile open(arrow::MemoryPool &pool) const;

  InputFile input;
  std::shared_ptr<parquet::FileMetaData> footer;
  std::vector<uint64_t> groupRows;
  Schema schema;
  /// By position in the schema: at first the file's, and then the table's.
  /// Nothing for a column that is missing, unsupported or of the null type.
  std::vector<std::optional<ParquetColumn>> columns;
};

struct RowGroup {
  const ParquetFile *file = nullptr;
  int index = 0;
  uint64_t rows = 0;
};

} // namespace plait::formats
