#pragma once

#include "Options.h"
#include "plait/Formats/Writer.h"

#include <arrow/io/type_fwd.h>

namespace plait::formats {

using Output = std::shared_ptr<arrow::io::OutputStream>;

/// Writes the rows of one file. Methods throw.
class Encoder {
public:
  virtual ~Encoder() = default;

  /// Writes the rows at once, on all threads, and keeps none of them.
  virtual void write(const Writer::Chunks &chunks) = 0;
  /// Leaves the output open.
  virtual void finish() = 0;
};

/// A format and its options.
struct OutputFormat {
  /// Of a partition's file.
  std::string extension;
  /// The rows that one `Encoder::write` should get; 0 if it does not matter.
  uint64_t groupRows = 0;
  std::function<std::unique_ptr<Encoder>(Output)> open;
};

/// What a format is made from. It takes its own options.
struct OutputRequest {
  const std::string &path;
  const Schema &schema;
  Options &options;
  MemoryAccount &memory;
};

OutputFormat csvOutput(const OutputRequest &request);
OutputFormat jsonOutput(const OutputRequest &request);
OutputFormat parquetOutput(const OutputRequest &request);
OutputFormat arrowOutput(const OutputRequest &request);

} // namespace plait::formats
