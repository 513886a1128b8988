#pragma once

#include "plait/Engine/Cluster.h"
#include "plait/Runtime/Execution.h"

#include <mutex>

/// The rows that pass between fragments. As Arrow data, each column has the
/// plainest type of its physical one, so nothing is lost or converted.
namespace plait::cluster {

struct Output::State {
  Schema schema;
  std::vector<std::vector<runtime::ChunkPtr>> buckets;
  Report report;
};

/// Runs a fragment to its end, and divides its rows by the hash of `keys`.
/// Throws `Error`.
std::shared_ptr<Output::State> divideRows(runtime::Execution &execution,
                                          const Schema &schema,
                                          std::span<const size_t> keys,
                                          size_t buckets);

/// The rows of another fragment, which the first scan fetches.
class ReceivedTable final : public Table {
public:
  /// Gives null for no rows. May throw `Error`.
  using Fetch = std::function<std::shared_ptr<const Table>()>;

  ReceivedTable(Schema schema, Fetch fetch)
      : fields(std::move(schema)), fetch(std::move(fetch)) {}
  /// Takes over `stream`, which may be null. Throws `Error`.
  ReceivedTable(Schema schema, ArrowArrayStream *stream);

  const Schema &schema() const noexcept override { return fields; }
  double estimateRows() const noexcept override {
    return static_cast<double>(count.value_or(0));
  }
  std::optional<uint64_t> exactRows() const noexcept override { return count; }
  ColumnStatistics statistics(size_t) const noexcept override { return {}; }
  std::optional<double>
  estimateSelectivity(std::span<const ScanFilter>) const noexcept override {
    return std::nullopt;
  }
  bool ownsStrings() const noexcept override { return true; }
  std::unique_ptr<Scan> scan(ScanRequest request,
                             MemoryAccount &memory) const override;

private:
  Schema fields;
  std::optional<uint64_t> count;
  mutable std::mutex mutex;
  /// Empty once it has given `rows`.
  mutable Fetch fetch;
  mutable std::shared_ptr<const Table> rows;
};

} // namespace plait::cluster
