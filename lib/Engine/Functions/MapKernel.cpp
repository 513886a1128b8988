#include "plait/Catalog/Batch.h"
#include "plait/Engine/LoadedKernel.h"
#include "plait/Runtime/Threads.h"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>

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

std::optional<Error> LoadedKernel::map(const TensorShape &shape,
                                       std::span<const StridedArray> inputs,
                                       std::span<double *const> outputs,
                                       runtime::Threads &threads,
                                       std::atomic<bool> &cancelled) const {
  std::optional<Error> firstError;
  const auto runRange = [&](const tbb::blocked_range<int64_t> &range) {
    std::vector<std::vector<double>> copies(inputs.size());
    std::vector<void *> columns;
    for (int64_t first = range.begin(); first < range.end() && !cancelled;
         first += kBatchSize) {
      const int64_t count = std::min(kBatchSize, range.end() - first);
      columns.clear();
      for (size_t i = 0; i < inputs.size(); ++i) {
        if (isContiguous(inputs[i], shape)) {
          columns.push_back(const_cast<double *>(inputs[i].data + first));
          continue;
        }
        copies[i].resize(count);
        gather(inputs[i], shape, first, copies[i]);
        columns.push_back(copies[i].data());
      }
      for (double *output : outputs)
        columns.push_back(output + first);
      const std::optional<Error> error = run(count, columns.data(), cancelled);
      if (error && !cancelled.exchange(true))
        firstError = error;
    }
  };
  const int64_t total =
      std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>());
  threads.run([&] {
    tbb::parallel_for(tbb::blocked_range<int64_t>(0, total, kBatchSize),
                      runRange);
  });
  if (cancelled && !firstError)
    return Error(kCancelled);
  return firstError;
}

} // namespace plait::engine
