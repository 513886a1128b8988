#include "Simd.h"

#include "plait/Storage/SimdTargets.h"

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "Simd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace plait::runtime::layers::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> d;
using Vector = hn::Vec<decltype(d)>;
constexpr int64_t kLanes = hn::MaxLanes(d);
/// Six rows of these take 24 of 32 registers, or 12 of 16.
constexpr int kTileVectors = HWY_ARCH_X86 && kLanes < 16 ? 2 : 4;

template <typename T>
using VectorOf = hn::Vec<hn::ScalableTag<T>>;
template <typename T>
constexpr int64_t kLanesOf = kLanes * sizeof(float) / sizeof(T);

/// Up to a vector of elements; lanes past `count` are 0.
template <typename T>
HWY_INLINE VectorOf<T> load(const T *from, int64_t count) {
  constexpr hn::ScalableTag<T> tag;
  return count >= kLanesOf<T> ? hn::LoadU(tag, from)
                              : hn::LoadN(tag, from, count);
}

template <typename T>
HWY_INLINE void store(VectorOf<T> v, T *to, int64_t count) {
  constexpr hn::ScalableTag<T> tag;
  if (count >= kLanesOf<T>)
    hn::StoreU(v, tag, to);
  else
    hn::StoreN(v, tag, to, count);
}

/// A NaN passes through the clamp.
template <typename T>
HWY_INLINE VectorOf<T> finished(VectorOf<T> sum, const Finish<T> &finish,
                                int64_t column, int64_t place, int64_t count) {
  constexpr hn::ScalableTag<T> tag;
  if (finish.bias)
    sum = hn::Add(sum, load(finish.bias + column, count));
  if (finish.addend)
    sum = hn::Add(sum, load(finish.addend + place, count));
  const VectorOf<T> least = hn::Set(tag, finish.least);
  const VectorOf<T> most = hn::Set(tag, finish.most);
  sum = hn::IfThenElse(hn::Lt(sum, least), least, sum);
  return hn::IfThenElse(hn::Gt(sum, most), most, sum);
}

template <typename T, int rows, int vectors>
HWY_NOINLINE void multiplyTile(const Tile<T> &tile) {
  constexpr hn::ScalableTag<T> tag;
  VectorOf<T> sums[rows][vectors];
  HWY_UNROLL(24)
  for (int i = 0; i < rows * vectors; ++i)
    sums[i / vectors][i % vectors] = hn::Zero(tag);
  const T *panel = tile.panel;
  const T *ahead = tile.ahead;
  for (const Run<T> &run : tile.runs) {
    HWY_UNROLL(2)
    for (int64_t k = 0; k < run.length; ++k) {
      __builtin_prefetch(ahead, 0, 2);
      ahead += kPerLine<T>;
      VectorOf<T> factors[vectors];
      HWY_UNROLL(4)
      for (int v = 0; v < vectors; ++v, panel += kLanesOf<T>)
        factors[v] = hn::LoadU(tag, panel);
      HWY_UNROLL(6)
      for (int r = 0; r < rows; ++r) {
        const VectorOf<T> term = hn::Set(tag, run.rows[r][k]);
        HWY_UNROLL(4)
        for (int v = 0; v < vectors; ++v)
          sums[r][v] = hn::MulAdd(term, factors[v], sums[r][v]);
      }
    }
  }

  // A copy, which the stores below cannot alias.
  const Tile<T> t = tile;
  HWY_UNROLL(6)
  for (int r = 0; r < rows; ++r) {
    HWY_UNROLL(4)
    for (int v = 0; v < vectors; ++v) {
      const int64_t place = r * t.resultStride + v * kLanesOf<T>;
      const int64_t count =
          v + 1 < vectors ? kLanesOf<T> : t.columns - v * kLanesOf<T>;
      VectorOf<T> sum = sums[r][v];
      if (!t.isFirst)
        sum = hn::Add(sum, load(t.result + place, count));
      if (t.isLast)
        sum = finished(sum, t.finish, v * kLanesOf<T>, place, count);
      store(sum, t.result + place, count);
    }
  }
}

template <typename T, size_t... i>
constexpr auto listTiles(std::index_sequence<i...>) {
  return std::array{
      &multiplyTile<T, i / kTileVectors + 1, i % kTileVectors + 1>...};
}

template <typename T>
void multiply(const Tile<T> &tile) {
  static constexpr auto kTiles =
      listTiles<T>(std::make_index_sequence<kTileRows * kTileVectors>());
  kTiles[(tile.rows - 1) * kTileVectors + (tile.columns - 1) / kLanesOf<T>](
      tile);
}

void multiplyFloats(const Tile<float> &tile) { multiply<float>(tile); }
void multiplyDoubles(const Tile<double> &tile) { multiply<double>(tile); }
int64_t vectorBytes() { return kLanes * sizeof(float); }
int64_t tileVectors() { return kTileVectors; }

/// Folds the channels from `first` on, several vectors at once to hide latency.
template <Fold fold, int vectors>
HWY_INLINE void foldChannels(const Pixel &p, int64_t first, int64_t count) {
  Vector all[vectors];
  for (Vector &v : all)
    v = hn::Set(d, fold == Fold::Max ? -INFINITY : 0);
  for (size_t tap = 0; tap < p.sources.size(); ++tap) {
    HWY_UNROLL(4)
    for (int v = 0; v < vectors; ++v) {
      const int64_t c = first + v * kLanes;
      const Vector x = load(p.sources[tap] + c, count);
      if constexpr (fold == Fold::Max)
        all[v] =
            hn::IfThenElse(hn::Or(hn::Gt(x, all[v]), hn::IsNaN(x)), x, all[v]);
      else if constexpr (fold == Fold::Mean)
        all[v] = hn::Add(all[v], x);
      else
        all[v] = hn::MulAdd(x, load(p.weights[tap] + c, count), all[v]);
    }
  }
  HWY_UNROLL(4)
  for (int v = 0; v < vectors; ++v) {
    const int64_t c = first + v * kLanes;
    if constexpr (fold == Fold::Mean)
      all[v] = hn::Div(all[v], hn::Set(d, p.divisor));
    if constexpr (fold == Fold::WeightedSum)
      all[v] = finished(all[v], p.finish, c, c, count);
    store(all[v], p.result + c, count);
  }
}

template <Fold fold>
void foldAllChannels(const Pixel &given) {
  const Pixel p = given;
  int64_t c = 0;
  for (; c + 4 * kLanes <= p.channels; c += 4 * kLanes)
    foldChannels<fold, 4>(p, c, kLanes);
  for (; c + 2 * kLanes <= p.channels; c += 2 * kLanes)
    foldChannels<fold, 2>(p, c, kLanes);
  for (; c < p.channels; c += kLanes)
    foldChannels<fold, 1>(p, c, p.channels - c);
}

void foldPixel(const Pixel &pixel) {
  if (pixel.fold == Fold::Max)
    foldAllChannels<Fold::Max>(pixel);
  else if (pixel.fold == Fold::Mean)
    foldAllChannels<Fold::Mean>(pixel);
  else
    foldAllChannels<Fold::WeightedSum>(pixel);
}

void transpose(const float *from, int64_t fromStride, float *to,
               int64_t toStride, int64_t rows, int64_t columns) {
  const hn::FixedTag<float, 4> four;
  const int64_t wholeRows = rows & ~3;
  const int64_t wholeColumns = columns & ~3;
  for (int64_t c = 0; c < wholeColumns; c += 4) {
    for (int64_t r = 0; r < wholeRows; r += 4) {
      hn::Vec<decltype(four)> v[4];
      for (int i = 0; i < 4; ++i)
        v[i] = hn::LoadU(four, from + (r + i) * fromStride + c);
      const auto low02 = hn::InterleaveLower(four, v[0], v[2]);
      const auto low13 = hn::InterleaveLower(four, v[1], v[3]);
      const auto high02 = hn::InterleaveUpper(four, v[0], v[2]);
      const auto high13 = hn::InterleaveUpper(four, v[1], v[3]);
      float *out = to + c * toStride + r;
      hn::StoreU(hn::InterleaveLower(four, low02, low13), four, out);
      hn::StoreU(hn::InterleaveUpper(four, low02, low13), four, out + toStride);
      hn::StoreU(hn::InterleaveLower(four, high02, high13), four,
                 out + 2 * toStride);
      hn::StoreU(hn::InterleaveUpper(four, high02, high13), four,
                 out + 3 * toStride);
    }
  }
  for (int64_t r = wholeRows; r < rows; ++r)
    for (int64_t c = 0; c < columns; ++c)
      to[c * toStride + r] = from[r * fromStride + c];
  for (int64_t c = wholeColumns; c < columns; ++c)
    for (int64_t r = 0; r < wholeRows; ++r)
      to[c * toStride + r] = from[r * fromStride + c];
}

/// Calls `visit(first, count)` for each vector of a row. `count` is a constant
/// for all but a last, partial one.
template <typename Visit>
HWY_INLINE void forEachVector(int64_t columns, const Visit &visit) {
  int64_t c = 0;
  for (; c + kLanes <= columns; c += kLanes)
    visit(c, std::integral_constant<int64_t, kLanes>());
  if (c < columns)
    visit(c, columns - c);
}

template <typename Term>
HWY_INLINE float sumOver(int64_t columns, const Term &term) {
  Vector sum = hn::Zero(d);
  forEachVector(columns, [&](int64_t c, auto count) HWY_ATTR {
    sum =
        hn::Add(sum, hn::IfThenElseZero(hn::FirstN(d, count), term(c, count)));
  });
  return hn::ReduceSum(d, sum);
}

// Each pass goes over all rows before the next starts, so that the processor
// can overlap the rows' long chains of dependent steps.
constexpr int64_t kRowsAtOnce = 16;

void softmax(const float *from, float *to, int64_t rows, int64_t columns) {
  for (int64_t first = 0; first < rows; first += kRowsAtOnce) {
    const int64_t height = std::min(kRowsAtOnce, rows - first);
    const float *in = from + first * columns;
    float *out = to + first * columns;
    float found[kRowsAtOnce];
    for (int64_t r = 0; r < height; ++r) {
      Vector most = hn::Set(d, -INFINITY);
      forEachVector(columns, [&](int64_t c, auto count) HWY_ATTR {
        most = hn::Max(hn::IfThenElse(hn::FirstN(d, count),
                                      load(in + r * columns + c, count), most),
                       most);
      });
      found[r] = hn::ReduceMax(d, most);
    }
    for (int64_t r = 0; r < height; ++r)
      found[r] = 1 / sumOver(columns, [&](int64_t c, auto count) HWY_ATTR {
                   const Vector x = hn::Sub(load(in + r * columns + c, count),
                                            hn::Set(d, found[r]));
                   const Vector power =
                       hn::IfThenElse(hn::IsNaN(x), x, hn::Exp(d, x));
                   store(power, out + r * columns + c, count);
                   return power;
                 });
    for (int64_t r = 0; r < height; ++r)
      forEachVector(columns, [&](int64_t c, auto count) HWY_ATTR {
        float *place = out + r * columns + c;
        store(hn::Mul(load(place, count), hn::Set(d, found[r])), place, count);
      });
  }
}

void normalize(const float *from, float *to, int64_t rows, int64_t columns,
               const float *scale, const float *offset, float epsilon) {
  const auto size = static_cast<float>(columns);
  for (int64_t r = 0; r < rows; ++r, from += columns, to += columns) {
    const Vector mean =
        hn::Set(d, sumOver(columns, [&](int64_t c, auto count) HWY_ATTR {
                     return load(from + c, count);
                   }) / size);
    const float squares = sumOver(columns, [&](int64_t c, auto count) HWY_ATTR {
      const Vector centred = hn::Sub(load(from + c, count), mean);
      return hn::Mul(centred, centred);
    });
    const Vector inverse = hn::Set(d, 1 / std::sqrt(squares / size + epsilon));
    forEachVector(columns, [&](int64_t c, auto count) HWY_ATTR {
      const Vector x = hn::Mul(hn::Sub(load(from + c, count), mean), inverse);
      store(
          hn::Add(hn::Mul(x, load(scale + c, count)), load(offset + c, count)),
          to + c, count);
    });
  }
}

} // namespace
} // namespace plait::runtime::layers::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plait::runtime::layers::simd {

HWY_EXPORT(vectorBytes);
int64_t vectorBytes() { return HWY_DYNAMIC_DISPATCH(vectorBytes)(); }

HWY_EXPORT(tileVectors);
int64_t tileVectors() { return HWY_DYNAMIC_DISPATCH(tileVectors)(); }

HWY_EXPORT(multiplyFloats);
void multiply(const Tile<float> &tile) {
  HWY_DYNAMIC_DISPATCH(multiplyFloats)(tile);
}

HWY_EXPORT(multiplyDoubles);
void multiply(const Tile<double> &tile) {
  HWY_DYNAMIC_DISPATCH(multiplyDoubles)(tile);
}

HWY_EXPORT(foldPixel);
void foldPixel(const Pixel &pixel) { HWY_DYNAMIC_DISPATCH(foldPixel)(pixel); }

HWY_EXPORT(transpose);
void transpose(const float *from, int64_t fromStride, float *to,
               int64_t toStride, int64_t rows, int64_t columns) {
  HWY_DYNAMIC_DISPATCH(transpose)(from, fromStride, to, toStride, rows,
                                  columns);
}

HWY_EXPORT(softmax);
void softmax(const float *from, float *to, int64_t rows, int64_t columns) {
  HWY_DYNAMIC_DISPATCH(softmax)(from, to, rows, columns);
}

HWY_EXPORT(normalize);
void normalize(const float *from, float *to, int64_t rows, int64_t columns,
               const float *scale, const float *offset, float epsilon) {
  HWY_DYNAMIC_DISPATCH(normalize)(from, to, rows, columns, scale, offset,
                                  epsilon);
}

} // namespace plait::runtime::layers::simd
#endif
