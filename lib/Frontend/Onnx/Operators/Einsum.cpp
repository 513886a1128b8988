#include "Operators.h"
#include "plait/Support/Text.h"

#include "llvm/ADT/StringExtras.h"

namespace plait::onnx {
namespace {

using mlir::failure;

/// A character for each axis. Those under an ellipsis have the codes from 1 on,
/// counted from the last, so that they broadcast.
using Labels = std::string;

struct Term {
  Tensor tensor;
  Labels labels;
};

Labels ellipsisLabels(int64_t count) {
  Labels labels;
  for (int64_t code = count; code > 0; --code)
    labels += static_cast<char>(code);
  return labels;
}

/// The distinct labels that `keep` accepts, in their order.
Labels those(const Labels &labels, llvm::function_ref<bool(char)> keep) {
  Labels kept;
  for (const char label : labels)
    if (keep(label) && !StringRef(kept).contains(label))
      kept += label;
  return kept;
}

/// Multiplies the terms from left to right, each pair as a batch of matrices.
class Einsum {
public:
  explicit Einsum(Node &n) : n(n) {}

  Outputs import() {
    std::string equation(n.getString("equation"));
    std::erase(equation, ' ');
    const auto [left, right] = StringRef(equation).split("->");
    llvm::SmallVector<StringRef> texts;
    left.split(texts, ',');
    if (texts.size() != n.inputs().size())
      return n.error() << "its equation must have a term for each input";
    for (const auto [text, tensor] : llvm::zip(texts, n.inputs()))
      if (failed(addTerm(text, tensor)))
        return failure();
    PLAIT_TRY(wanted, left == equation ? impliedOutput() : readOutput(right));

    for (const char label : wanted)
      ++uses[label];
    Term product = terms.front();
    release(product);
    for (const Term &next : llvm::drop_begin(terms)) {
      release(next);
      product = contract(product, next);
      if (n.hasFailed())
        return failure();
    }
    return arrange(product, wanted);
  }

private:
  /// An ellipsis stands for `hidden` axes.
  FailureOr<Labels> read(StringRef text, int64_t hidden) {
    const auto [before, after] = text.split("...");
    if (!llvm::all_of(before, llvm::isAlpha) ||
        !llvm::all_of(after, llvm::isAlpha))
      return n.error() << "\"" << printable(text)
                       << "\" must be letters, and at most one ellipsis";
    return before.str() + ellipsisLabels(before == text ? 0 : hidden) +
           after.str();
  }

  mlir::LogicalResult addTerm(StringRef text, const Tensor &x) {
    const int64_t hidden = x.rank() - llvm::count_if(text, llvm::isAlpha);
    PLAIT_TRY(labels, read(text, hidden));
    if (std::ssize(labels) != x.rank())
      return n.error() << "\"" << text << "\" does not fit "
                       << model::spell(x.shape());
    mostHidden = std::max(mostHidden, hidden);
    for (const auto [label, extent] : llvm::zip(labels, x.shape())) {
      int64_t &known = extents.try_emplace(label, extent).first->second;
      known = n.commonShape(known, extent).front();
      ++uses[label];
    }
    terms.push_back({x, labels});
    return mlir::success(!n.hasFailed());
  }

  FailureOr<Labels> readOutput(StringRef text) {
    PLAIT_TRY(labels, read(text, mostHidden));
    if (those(labels, [&](char c) { return extents.contains(c); }) != labels)
      return n.error() << "the labels of \"" << text
                       << "\" must differ, and come from the inputs";
    return labels;
  }

  Labels impliedOutput() const {
    Labels labels = ellipsisLabels(mostHidden);
    for (const auto [label, count] : uses)
      if (llvm::isAlpha(label) && count == 1)
        labels += label;
    return labels;
  }

  void release(const Term &term) {
    for (const char label : term.labels)
      --uses[label];
  }

  Shape shapeOf(const Labels &labels) {
    Shape shape;
    for (const char label : labels)
      shape.push_back(extents[label]);
    return shape;
  }

  /// Gives a term the axes `wanted`: takes diagonals, and sums over the rest.
  Tensor arrange(const Term &term, const Labels &wanted) {
    const Tensor &x = term.tensor;
    if (term.labels == wanted)
      return n.broadcast(x, shapeOf(wanted));
    const Labels summed = those(
        term.labels, [&](char c) { return !StringRef(wanted).contains(c); });
    return n.generate(shapeOf(wanted), [&](Position outer) {
      const auto element = [&](Position inner) {
        Scalars source;
        for (const char label : term.labels)
          source.push_back(StringRef(wanted).contains(label)
                               ? outer[wanted.find(label)]
                               : inner[summed.find(label)]);
        return n.atBroadcast(x, source);
      };
      if (summed.empty())
        return element({});
      return n.loopOver(shapeOf(summed), n.number(0, x.element),
                        [&](Position inner, ArrayRef<Scalar> sum) {
                          return Scalars{accumulate(sum[0], element(inner))};
                        })[0];
    });
  }

  Term contract(const Term &lhs, const Term &rhs) {
    const auto choose = [&](bool inLeft, bool inRight, bool isUsedLater) {
      return those(lhs.labels + rhs.labels, [&](char c) {
        return StringRef(lhs.labels).contains(c) == inLeft &&
               StringRef(rhs.labels).contains(c) == inRight &&
               (uses[c] > 0) == isUsedLater;
      });
    };
    const Labels batch = choose(true, true, true);
    const Labels depth = choose(true, true, false);
    const Labels rows = choose(true, false, true);
    const Labels columns = choose(false, true, true);
    const auto matrices = [&](const Term &term, const Labels &down,
                              const Labels &across) {
      const Tensor x = arrange(term, batch + down + across);
      const auto count = [&](const Labels &labels) {
        return n.hasFailed() ? 1 : model::countOf(shapeOf(labels));
      };
      return n.reshape(x, {count(batch), count(down), count(across)});
    };
    const Tensor left = matrices(lhs, rows, depth);
    const Tensor right = matrices(rhs, depth, columns);
    const Labels labels = batch + rows + columns;
    return {n.reshape(multiply(n, left, right), shapeOf(labels)), labels};
  }

  Node &n;
  std::vector<Term> terms;
  std::map<char, int64_t> extents;
  /// How often each label occurs in what is yet to be multiplied or given.
  std::map<char, int64_t> uses;
  int64_t mostHidden = 0;
};

} // namespace

Operators einsumOperators() {
  return {{"Einsum", [](Node &n) { return Einsum(n).import(); }}};
}

} // namespace plait::onnx
