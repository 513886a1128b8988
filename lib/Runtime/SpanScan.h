#pragma once

#include "plait/Catalog/Scan.h"

#include <atomic>
#include <functional>

namespace plait::runtime {

/// A scan of rows that already lie in memory, in several parts.
class SpanScan final : public Scan {
public:
  /// Sets `columns` to the rows of a part from `first` on.
  using Locate =
      std::function<void(size_t part, size_t first, Vector *columns)>;

  SpanScan(size_t columnCount, Locate locate)
      : columnCount(columnCount), locate(std::move(locate)) {}

  /// Parts count from 0, in the order in which they are added.
  void addPart(size_t rows) {
    // Morsels are small, since each row may turn into many further on.
    const size_t step = rows < 16 * kBatchSize ? kBatchSize : 4 * kBatchSize;
    for (size_t begin = 0; begin < rows; begin += step)
      morsels.push_back({parts, begin, std::min(rows, begin + step)});
    ++parts;
  }

  std::unique_ptr<MorselReader> openReader() override {
    return std::make_unique<Reader>(*this);
  }

  double progress() const override {
    return static_cast<double>(cursor) /
           static_cast<double>(morsels.size() + 1);
  }

private:
  struct Morsel {
    size_t part = 0;
    size_t begin = 0;
    size_t end = 0;
  };

  class Reader final : public MorselReader {
  public:
    explicit Reader(SpanScan &scan) : scan(scan), columns(scan.columnCount) {}

    std::optional<uint64_t> nextMorsel() override {
      const size_t position = scan.cursor++;
      if (position >= scan.morsels.size())
        return std::nullopt;
      left = scan.morsels[position];
      return position;
    }

    const Batch *nextBatch() override {
      if (left.begin == left.end)
        return nullptr;
      scan.locate(left.part, left.begin, columns.data());
      batch = {
          std::min(kBatchSize, static_cast<int64_t>(left.end - left.begin)),
          columns.data()};
      left.begin += batch.size;
      return &batch;
    }

  private:
    SpanScan &scan;
    std::vector<Vector> columns;
    Morsel left;
    Batch batch;
  };

  size_t columnCount;
  Locate locate;
  size_t parts = 0;
  std::vector<Morsel> morsels;
  std::atomic<size_t> cursor = 0;
};

} // namespace plait::runtime
