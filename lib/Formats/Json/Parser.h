#pragma once

#include "Shape.h"
#include "Text/GrowingArray.h"
#include "plait/Storage/Slice.h"

#include <set>

/// All that parses a record. Methods throw `Error` without a place, which their
/// callers know. A record is followed by 64 readable bytes.
namespace plait::formats {

/// Adds records to a shape. For one thread.
class JsonSurveyor {
public:
  /// Keys of the record that are among `skipped` are not looked into.
  JsonSurveyor(JsonShape &shape, const Conventions &conventions,
               std::set<std::string, std::less<>> skipped = {});
  ~JsonSurveyor();

  /// `rank` is that of the record's first byte.
  void add(std::string_view record, const JsonShape::Rank &rank);

private:
  struct State;
  std::unique_ptr<State> state;
};

/// Whether the records' keys are the columns. If not, there is one column.
inline bool hasColumns(const JsonReading &record) {
  return record.form == JsonReading::Form::Struct && !record.keys.empty();
}

/// Turns a batch of records into slices. For one thread.
class JsonBatchReader {
public:
  JsonBatchReader(const JsonReading &record, const Conventions &conventions,
                  std::span<const size_t> columns, MemoryAccount &memory);
  ~JsonBatchReader();

  void clear();
  /// The record must last as long as the slices.
  void add(std::string_view record);
  /// One of `columns`. Throws `CellConverter::Misfit`.
  storage::Slice convert(size_t column);

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace plait::formats
