#pragma once

#include "plait/Catalog/Batch.h"
#include "plait/Support/Value.h"

#include <memory>
#include <optional>
#include <variant>
#include <vector>

namespace plait {

struct Function;

/// Keeps the values between two bounds, in the order of `compare`.
struct RangeFilter {
  struct Bound {
    Value value;
    bool inclusive = true;
  };
  /// With neither, the filter only drops NULLs.
  std::optional<Bound> lower, upper;
};

/// Keeps the values that equal one of `values`, none of which is NULL; or, if
/// `negated`, those that equal none.
struct SetFilter {
  std::vector<Value> values;
  bool negated = false;
};

/// Keeps the NULLs.
struct NullFilter {};

/// Keeps the strings `s` for which `function(s, arguments...)` is not
/// `negated`. The function never raises and never gives NULL.
struct KernelFilter {
  const Function *function = nullptr;
  std::vector<Value> arguments;
  bool negated = false;
};

/// The keys that a join can match, on an integer-backed column of at most 64
/// bits. It is a hint: the join tests every row again, so a scan may stop
/// applying one that drops too little to pay.
struct KeyFilter {
  int64_t min = 0;
  int64_t max = -1;
  /// Bit `key - min` is set for each key. Null where only the bounds are known.
  const uint32_t *bits = nullptr;
};

/// A test of one column. Values in it have exactly the column's type. No filter
/// raises an error, so a scan may apply them in any order; none but
/// `NullFilter` keeps a NULL.
struct ScanFilter {
  size_t column = 0;
  std::variant<RangeFilter, SetFilter, NullFilter, KernelFilter, KeyFilter>
      test;
};

/// A column that a scan delivers.
struct ScanColumn {
  size_t column = 0;
  /// The column's own physical type or, if that is an integer, any integer type
  /// that holds the range in its statistics. An integer type for a string
  /// column asks for positions in the `dictionary` of its statistics.
  PhysicalType as = PhysicalType::Int8;
  /// Whether to deliver `Vector::nulls`. False only where the statistics or a
  /// filter other than `KeyFilter` rule NULL out.
  bool nullable = true;
};

/// Says that only the rows which come first by some column are of use: `count`
/// of them, and those that tie with the last. NULLs come last. It is a hint.
struct Leaders {
  /// A position among the delivered columns, of one that is not in codes.
  size_t column = 0;
  bool descending = false;
  /// At least 1.
  uint64_t count = 1;
};

struct ScanRequest {
  /// May be empty, and may hold a column twice.
  std::vector<ScanColumn> columns;
  /// May test columns that are not delivered.
  std::vector<ScanFilter> filters;
  std::optional<Leaders> leaders;
};

/// One thread's end of a scan. Both methods throw `Error` for bad data.
class MorselReader {
public:
  virtual ~MorselReader() = default;

  /// Takes the next morsel that no reader has taken, and gives its position.
  /// Morsels are handed out in the order of their rows, with rising positions.
  virtual std::optional<uint64_t> nextMorsel() = 0;

  /// The morsel's next rows, or null at its end. The batch may be empty. It and
  /// its strings last until the next call.
  virtual const Batch *nextBatch() = 0;
};

/// One pass over some rows, shared by all the threads that make it.
class Scan {
public:
  virtual ~Scan() = default;

  /// Thread-safe. The scan outlives its readers.
  virtual std::unique_ptr<MorselReader> openReader() = 0;

  /// Roughly the share of the rows that has been read. Thread-safe.
  virtual double progress() const { return 0; }
};

} // namespace plait
