#pragma once

#include <cstdint>
#include <limits>
#include <span>

/// The inner loops of the kernels, in the best instructions that the CPU has.
namespace plait::runtime::layers::simd {

/// What follows a sum. The pointers are at the first of the columns in hand.
struct Finish {
  const float *bias = nullptr;
  /// Laid out as the result is.
  const float *addend = nullptr;
  float least = -std::numeric_limits<float>::infinity();
  float most = std::numeric_limits<float>::infinity();
};

/// A tile's sums all stay in registers.
constexpr int64_t kTileRows = 6;
int64_t tileColumns();
int64_t lanes();

/// Consecutive terms of each row's sums.
struct Run {
  const float *rows[kTileRows];
  int64_t length;
};

struct Tile {
  int64_t rows = 0;
  int64_t columns = 0;
  std::span<const Run> runs;
  /// For each term in turn, its `columns` factors, padded to whole vectors.
  const float *panel = nullptr;
  /// Is fetched into the cache meanwhile, a line for each term.
  const float *ahead = nullptr;
  float *result = nullptr;
  int64_t resultStride = 0;
  /// Whether these are the sums' first terms, and their last.
  bool isFirst = true;
  bool isLast = true;
  Finish finish;
};

void multiply(const Tile &tile);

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
  Finish finish;
};

void foldPixel(const Pixel &pixel);

/// `to[c * toStride + r] = from[r * fromStride + c]`.
void transpose(const float *from, int64_t fromStride, float *to,
               int64_t toStride, int64_t rows, int64_t columns);

void softmax(const float *from, float *to, int64_t rows, int64_t columns);
void normalize(const float *from, float *to, int64_t rows, int64_t columns,
               const float *scale, const float *offset, float epsilon);

} // namespace plait::runtime::layers::simd
