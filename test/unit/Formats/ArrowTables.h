#pragma once

#include "ScanOracle.h"

#include <arrow/array.h>
#include <arrow/table.h>

namespace plait::test {

using ArrowTable = std::shared_ptr<arrow::Table>;

/// The rows by way of `exportArrow`, in batches of `batchRows`.
ArrowTable toArrow(const Rows &rows, size_t batchRows);

/// A table of one column, written in JSON.
ArrowTable column(const std::shared_ptr<arrow::DataType> &type,
                  const std::string &json, const std::string &name = "x");
ArrowTable column(const std::shared_ptr<arrow::Array> &array,
                  const std::string &name = "x");

/// Values of an Arrow type that is not one of ours, and what they become.
struct Conversion {
  std::shared_ptr<arrow::DataType> type;
  std::string json;
  std::string expected;
};

/// Those that Parquet can hold too.
std::vector<Conversion> commonConversions();

/// The first column's type and values.
std::string describe(const Table &table);

} // namespace plait::test
