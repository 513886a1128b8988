#include "Operators.h"

#include "mlir/Dialect/Math/IR/Math.h"

namespace plait::onnx {

namespace ai = mlir::ai;
using mlir::failure;
using model::spell;

/// Input `i` as `[batch, heads, time, size]`. It may come as `[batch, time,
/// heads * size]`, with the count of heads in an attribute.
static FailureOr<Tensor> splitHeads(Node &n, size_t i, StringRef attribute) {
  if (failed(n.expectRank(i, 3, 4)))
    return failure();
  Tensor x = n.input(i);
  if (x.rank() == 4) {
    n.ignore(attribute);
    return x;
  }
  PLAIT_TRY(heads, n.getExtent(attribute));
  return n.transpose(
      n.reshape(x, {x.dim(0), x.dim(1), heads, x.dim(2) / heads}),
      {0, 2, 1, 3});
}

/// Back to the form of the first input.
static Tensor joinHeads(Node &n, const Tensor &x) {
  if (n.input(0).rank() == 4)
    return x;
  return n.reshape(n.transpose(x, {0, 2, 1, 3}),
                   {x.dim(0), x.dim(2), x.dim(1) * x.dim(3)});
}

/// The keys or the values of input `i`, after those of the past.
static FailureOr<Tensor> withPast(Node &n, size_t i) {
  PLAIT_TRY(x, splitHeads(n, i, "kv_num_heads"));
  if (failed(n.expectRank(i + 3, 4)))
    return failure();
  return n.hasInput(i + 3) ? n.concat({n.input(i + 3), x}, 2) : x;
}

/// Adds the mask to `[batch, heads, queries, keys]`, and hides the keys that
/// come after a query or are padding.
static Tensor applyMasks(Node &n, const Tensor &scores) {
  const Tensor mask = n.input(3);
  const Tensor lengths = n.input(6);
  const bool isCausal = n.getFlag("is_causal");
  if (!mask && !lengths && !isCausal)
    return scores;
  const int64_t past = n.hasInput(4) ? n.input(4).dim(2) : 0;
  // From opset 24, a mask hides the keys that it is too short for.
  Shape covered = scores.shape();
  if (mask && mask.rank() > 0 && n.opset >= 24)
    covered[3] = std::min(covered[3], mask.shape().back());
  if (mask && n.commonShape(mask.shape(), covered) != covered)
    n.error() << "a mask of " << spell(mask.shape()) << " does not fit "
              << spell(scores.shape());
  if (n.hasFailed())
    return scores;
  return n.generate(scores.shape(), [&](Position p) {
    Scalar score = n.at(scores, p);
    Scalar isSeen = p[3] < covered[3];
    if (mask) {
      const Scalar e =
          n.atBroadcast(mask, {p[0], p[1], p[2], select(isSeen, p[3], 0)});
      if (e.element == Element::Bool)
        isSeen = isSeen & e;
      else
        score = score + e.to(score.element);
    }
    if (isCausal)
      isSeen = isSeen & (p[3] <= p[2] + past);
    if (lengths)
      isSeen = isSeen & (p[3] < n.at(lengths, p[0]));
    return select(isSeen, score, ai::lowest(score.element));
  });
}

/// The heads of `x` that share one of `shared` are multiplied as one matrix.
static Tensor multiplyByGroup(Node &n, const Tensor &x, const Tensor &shared) {
  const int64_t groups = shared.dim(1);
  const Tensor rows =
      n.reshape(x, {x.dim(0), groups, x.dim(1) / groups * x.dim(2), x.dim(3)});
  return n.reshape(multiply(n, rows, n.convert(shared, x.element)),
                   {x.dim(0), x.dim(1), x.dim(2), shared.dim(3)});
}

static Outputs attention(Node &n) {
  PLAIT_TRY(queries, splitHeads(n, 0, "q_num_heads"));
  PLAIT_TRY(keys, withPast(n, 1));
  PLAIT_TRY(values, withPast(n, 2));
  PLAIT_TRY(precision, n.getElement("softmax_precision", queries.element));
  if (keys.dim(1) == 0 || queries.dim(1) % keys.dim(1) != 0 ||
      values.dim(1) != keys.dim(1))
    return n.error() << "queries of " << spell(queries.shape())
                     << " do not fit keys of " << spell(keys.shape())
                     << " and values of " << spell(values.shape());
  const int64_t shown = n.getInt("qk_matmul_output_mode");
  if (shown < 0 || shown > 3)
    return n.error() << "qk_matmul_output_mode must be from 0 to 3";
  if (!isFloat(precision))
    return n.error() << "softmax_precision cannot be " << nameOf(precision);
  if (failed(n.expectShapes({{6, {queries.dim(0)}}})))
    return failure();

  const double scale = n.hasAttribute("scale") ? n.getFloat("scale")
                                               : 1 / std::sqrt(queries.dim(3));
  const double cap = n.getFloat("softcap");
  const auto limit = [&](Scalar e) {
    return cap * (e / cap).apply<mlir::math::TanhOp>();
  };
  std::array<Tensor, 4> stages;
  stages[0] =
      multiplyByGroup(n, n.map(queries, [&](Scalar e) { return e * scale; }),
                      n.transpose(keys, {0, 1, 3, 2}));
  stages[1] = applyMasks(n, stages[0]);
  stages[2] = cap > 0 ? n.map(stages[1], limit) : stages[1];
  stages[3] = n.convert(softmax(n, n.convert(stages[2], precision), 3),
                        queries.element);
  return Tensors{joinHeads(n, multiplyByGroup(n, stages[3], values)), keys,
                 values, stages[shown]};
}

static Outputs rotaryEmbedding(Node &n) {
  PLAIT_TRY(x, splitHeads(n, 0, "num_heads"));
  const bool interleaves = n.getFlag("interleaved");
  const int64_t given = n.getInt("rotary_embedding_dim");
  const int64_t turned = given == 0 ? x.dim(3) : given;
  if (turned <= 0 || turned > x.dim(3) || turned % 2 != 0)
    return n.error() << "cannot turn " << turned << " of " << x.dim(3)
                     << " elements in pairs";
  const int64_t half = turned / 2;
  const auto table = [&](size_t i) {
    if (n.hasInput(3) && succeeded(n.expectRank(i, 2)))
      return gather(n, n.input(i), n.input(3), 0);
    return n.input(i);
  };
  const Tensor cosines = n.broadcast(table(1), {x.dim(0), x.dim(2), half});
  const Tensor sines = n.broadcast(table(2), cosines.shape());
  return joinHeads(n, n.generate(x.shape(), [&](Position p) {
    const Scalar i = minimum(p[3], turned - 1);
    const Scalar isFirst = interleaves ? i % 2 == 0 : i < half;
    const int64_t gap = interleaves ? 1 : half;
    const Scalar partner =
        n.at(x, {p[0], p[1], p[2], select(isFirst, i + gap, i - gap)});
    const Scalars angle = {p[0], p[2], interleaves ? i / 2 : i % half};
    const Scalar e = n.at(x, p);
    return select(p[3] < turned,
                  e * n.at(cosines, angle) +
                      select(isFirst, -partner, partner) * n.at(sines, angle),
                  e);
  }));
}

Operators attentionOperators() {
  return {{"Attention", attention}, {"RotaryEmbedding", rotaryEmbedding}};
}

} // namespace plait::onnx
