#include "plait/Catalog/Batch.h"
#include "plait/Engine/LoadedKernel.h"
#include "plait/Runtime/Threads.h"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <numeric>

namespace plait::engine {

static bool isContiguous(const StridedArray &array, const TensorShape &shape) {
  int64_t expected = 1;
  for (size_t axis = shape.size(); axis-- > 0; expected *= shape[axis])
    if (shape[axis] != 1 && array.strides[axis] != expected)
      return false;
  return true;
}

/// Copies the elements from `first` on, in row-major order.
static void gather(const StridedArray &array, const TensorShape &shape,
                   int64_t first, std::span<double> into) {
  while (!into.empty()) {
    const double *from = array.data;
    int64_t rest = first;
    for (size_t axis = shape.size(); axis-- > 0; rest /= shape[axis])
      from += rest % shape[axis] * array.strides[axis];
    const int64_t run = std::min<int64_t>(shape.back() - first % shape.back(),
                                          std::ssize(into));
    const int64_t stride = array.strides.back();
    for (int64_t i = 0; i < run; ++i)
      into[i] = from[i * stride];
    first += run;
    into = into.subspan(run);
  }
}

namespace {

/// Gives a kernel one column of each batch, without a copy where it can.
class Column {
public:
  Column(StridedArray array, const TensorShape &shape)
      : array(std::move(array)), shape(&shape) {}

  void *batch(int64_t first, int64_t count) {
    if (array.holdsTensors) {
      addresses.resize(count);
      for (int64_t i = 0; i < count; ++i)
        addresses[i] = array.data + (first + i) * array.strides.front();
      return static_cast<void *>(addresses.data());
    }
    if (isContiguous(array, *shape))
      return const_cast<double *>(array.data + first);
    copies.resize(count);
    gather(array, *shape, first, copies);
    return copies.data();
  }

private:
  StridedArray array;
  const TensorShape *shape;
  std::vector<const double *> addresses;
  std::vector<double> copies;
};

} // namespace

std::optional<Error> LoadedKernel::map(const TensorShape &shape,
                                       std::span<const StridedArray> arrays,
                                       runtime::Threads &threads,
                                       std::atomic<bool> &cancelled) const {
  std::optional<Error> firstError;
  const auto runRange = [&](const tbb::blocked_range<int64_t> &range) {
    std::vector<Column> columns;
    columns.reserve(arrays.size());
    for (const StridedArray &array : arrays)
      columns.emplace_back(array, shape);
    std::vector<void *> batch(columns.size());
    for (int64_t first = range.begin(); first < range.end() && !cancelled;
         first += kBatchSize) {
      const int64_t count = std::min(kBatchSize, range.end() - first);
      std::ranges::transform(columns, batch.begin(), [&](Column &column) {
        return column.batch(first, count);
      });
      const std::optional<Error> error = run(count, batch.data(), cancelled);
      if (error && !cancelled.exchange(true))
        firstError = error;
    }
  };
  // A row may hold a whole solver, so even a few are worth sharing.
  constexpr size_t kFewestRows = 64;
  const int64_t total =
      std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>());
  threads.run([&] {
    tbb::parallel_for(tbb::blocked_range<int64_t>(0, total, kFewestRows),
                      runRange);
  });
  if (cancelled && !firstError)
    return Error(kCancelled);
  return firstError;
}

} // namespace plait::engine
