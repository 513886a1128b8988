#include "Operators.h"
#include "plait/Dialect/AI/Builder/Updates.h"

namespace plait::onnx {

namespace {

/// Orders the indices along one axis by their elements.
class Ranking {
public:
  Ranking(Node &n, Tensor x, int64_t axis, bool largest)
      : n(n), x(std::move(x)), axis(axis), none(this->x.dim(axis)),
        largest(largest) {}

  /// The indices of the first `k`. Equal elements keep their order.
  Tensor first(int64_t k) {
    constexpr int64_t kMostInserted = 32;
    return k <= kMostInserted ? byInsertion(k) : byMerging(k);
  }

private:
  /// Keeps the first `k` so far. Most elements meet only the last of them.
  Tensor byInsertion(int64_t k) {
    Shape shape = x.shape();
    shape[axis] = k;
    const auto offer = [&](Position p, const Tensor &best) {
      const auto placeOf = [&](const Scalar &rank) {
        Scalars place(p);
        place[axis] = rank;
        return place;
      };
      const Scalar enters = precedes(p, p[axis], n.at(best, placeOf(k - 1)));
      return update(
          n, best, select(enters, k, 0), [&](Scalar i, const Tensor &old) {
            const Scalar rank = k - 1 - i;
            const Scalar own = n.at(old, placeOf(rank));
            const Scalar above = n.at(old, placeOf(maximum(rank - 1, 0)));
            return insert(
                n, old, placeOf(rank),
                select((rank > 0) & precedes(p, p[axis], above), above,
                       select(precedes(p, p[axis], own), p[axis], own)));
          });
    };
    const Tensor vacant = n.fill({Element::Int64, shape}, none);
    return k == 0 ? vacant : updateOver(n, vacant, x.shape(), offer);
  }

  /// A merge sort that keeps only the first `k` of each run, along an extra,
  /// last axis. Each element of a merge is found on its own.
  Tensor byMerging(int64_t k) {
    Shape shape = x.shape();
    shape.push_back(1);
    runs = n.generate(shape, [&](Position p) { return p[axis]; });
    while (shape[axis] > 1) {
      shape[axis] = llvm::divideCeilSigned(shape[axis], 2);
      shape.back() = std::min(2 * shape.back(), k);
      runs = n.generate(shape, [&](Position p) { return merged(p); });
    }
    shape.pop_back();
    shape[axis] = k;
    return n.generate(shape, [&](Position p) { return member(p, 0, p[axis]); });
  }

  /// Outside the runs it is `none`.
  Scalar member(Position row, const Scalar &run, const Scalar &place) {
    Scalars source(row);
    source[axis] = n.number(run);
    source.push_back(place);
    return atOr(n, runs, source, none);
  }

  Scalar precedes(Position row, const Scalar &i, const Scalar &j) {
    const auto value = [&](const Scalar &index) {
      Scalars source(row);
      source[axis] = minimum(index, none - 1);
      return n.at(x, source);
    };
    // A NaN is larger than any number.
    const auto exceeds = [](const Scalar &a, const Scalar &b) {
      return (a > b) | (isNaN(a) & ~isNaN(b));
    };
    const Scalar a = value(largest ? i : j);
    const Scalar b = value(largest ? j : i);
    return (i < none) &
           ((j >= none) | exceeds(a, b) | (~exceeds(b, a) & (i < j)));
  }

  /// Searches for how many of the elements before `p` come from the left run.
  Scalar merged(Position p) {
    const Position row = p.drop_back();
    const int64_t length = runs.shape().back();
    const auto left = [&](Scalar i) { return member(row, 2 * p[axis], i); };
    const auto right = [&](Scalar i) {
      return member(row, 2 * p[axis] + 1, p.back() - i);
    };
    const auto halve = [&](Scalar, ArrayRef<Scalar> range) -> Scalars {
      const Scalar middle = (range[0] + range[1]) / 2;
      const Scalar takesMore = (range[0] < range[1]) &
                               precedes(row, left(middle), right(middle + 1));
      return {select(takesMore, middle + 1, range[0]),
              select(takesMore, range[1], middle)};
    };
    const Scalar taken = n.loop(
        std::bit_width<uint64_t>(length),
        {maximum(p.back() - length, 0), minimum(p.back(), length)}, halve)[0];
    const Scalar a = left(taken);
    const Scalar b = right(taken);
    return select(precedes(row, a, b), a, b);
  }

  Node &n;
  const Tensor x;
  const int64_t axis;
  /// An index that sorts last.
  const int64_t none;
  const bool largest;
  Tensor runs;
};

} // namespace

static Outputs topK(Node &n) {
  const Tensor x = n.input(0);
  // A sorted answer also serves where any order would.
  n.ignore("sorted");
  PLAIT_TRY(axis, n.axis(n.getInt("axis", -1), x.rank()));
  PLAIT_TRY(k, n.constantInteger(1, n.getInt("k")));
  if (k < 0 || k > x.dim(axis))
    return n.error() << "cannot take " << k << " of " << x.dim(axis)
                     << " elements";
  const Tensor indices =
      Ranking(n, x, axis, n.getFlag("largest", true)).first(k);
  const Tensor values = n.generate(indices.shape(), [&](Position p) {
    Scalars source(p);
    source[axis] = n.at(indices, p);
    return n.at(x, source);
  });
  return Tensors{values, indices};
}

/// The flat places of the elements that are not 0. Their count is a shape, so
/// the code is specialised for `x`.
static FailureOr<Tensor> placesOfNonZeros(Node &n, const Tensor &x) {
  PLAIT_TRY(flags, n.evaluate(n.convert(x, Element::Bool)));
  Integers places;
  for (const auto [i, flag] : llvm::enumerate(flags.integers()))
    if (flag != 0)
      places.push_back(i);
  return n.constant({std::ssize(places)}, places);
}

static Outputs nonZero(Node &n) {
  const Tensor x = n.input(0);
  PLAIT_TRY(places, placesOfNonZeros(n, x));
  return n.generate({x.rank(), places.count()}, [&](Position p) {
    Scalar chosen = n.number(0);
    for (const auto [axis, index] :
         llvm::enumerate(n.unflatten(n.at(places, p[1]), x.shape())))
      chosen = select(p[0] == axis, index, chosen);
    return chosen;
  });
}

static Outputs compress(Node &n) {
  if (failed(n.expectRank(1, 1)))
    return mlir::failure();
  const Tensor x = n.hasAttribute("axis")
                       ? n.input(0)
                       : n.reshape(n.input(0), n.input(0).count());
  PLAIT_TRY(axis, n.axis(n.getInt("axis"), x.rank()));
  PLAIT_TRY(places, placesOfNonZeros(n, n.input(1)));
  return gather(n, x, places, axis);
}

Operators selectionOperators() {
  return {{"TopK", topK}, {"NonZero", nonZero}, {"Compress", compress}};
}

} // namespace plait::onnx
