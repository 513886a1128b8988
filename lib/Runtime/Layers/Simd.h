#pragma once

#include <cstdint>
#include <limits>
#include <span>

/// The inner loops of the kernels, in the best instructions that the CPU has.
namespace plait::runtime::layers::simd {

/// What follows a sum. The pointers are at the first of the columns in hand.
template <typename T>
struct Finish {
  const T *bias = nullptr;
  /// Laid out as the result is.
  const T *addend = nullptr;
  T least = -std::numeric_limits<T>::infinity();
  T most = std::numeric_limits<T>::infinity();
};

/// A tile's sums all stay in registers.
constexpr int64_t kTileRows = 6;
int64_t tileVectors();
int64_t vectorBytes();

/// How many elements a cache line holds.
template <typename T>
constexpr int64_t kPerLine = 64 / sizeof(T);

/// Consecutive terms of each row's sums.
template <typename T>
struct Run {
  const T *rows[kTileRows];
  int64_t length;
};

template <typename T>
struct Tile {
  int64_t rows = 0;
  int64_t columns = 0;
  std::span<const Run<T>> runs;
  /// For each term in turn, its `columns` factors, padded to whole vectors.
  const T *panel = nullptr;
  /// Is fetched into the cache meanwhile, a line for each term.
  const T *ahead = nullptr;
  T *result = nullptr;
  int64_t resultStride = 0;
  /// Whether these are the sums' first terms, and their last.
  bool isFirst = true;
  bool isLast = true;
  Finish<T> finish;
};

void multiply(const Tile<float> &tile);
void multiply(const Tile<double> &tile);

enum class Fold : uint8_t { Max, Mean, WeightedSum };

/// One pixel of a pool or of a depthwise convolution.
struct Pixel {
  Fold fold = Fold::Max;
  int64_t channels = 0;
  /// The pixels under the window, and for a weighted sum their weights.
  std::span<const float *const> sources;
  const float *const *weights = nullptr;
  float divisor = 1;
  float *result = nullptr;
  Finish<float> finish;
};

void foldPixel(const Pixel &pixel);

/// `to[c * toStride + r] = from[r * fromStride + c]`.
void transpose(const float *from, int64_t fromStride, float *to,
               int64_t toStride, int64_t rows, int64_t columns);

void softmax(const float *from, float *to, int64_t rows, int64_t columns);
void normalize(const float *from, float *to, int64_t rows, int64_t columns,
               const float *scale, const float *offset, float epsilon);

} // namespace plait::runtime::layers::simd
