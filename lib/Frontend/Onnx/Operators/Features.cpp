#include "Tabular.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

namespace plait::onnx {
namespace {

using mlir::failure;

constexpr Element kFloat = Element::Float32;

/// An attribute with one number, or one for each place on the last axis of `x`.
Tensor perFeature(Node &n, StringRef name, const Tensor &x, double otherwise) {
  const auto count = std::ssize(n.getFloats(name));
  if (count == 0)
    return constantOf(n, otherwise, {x.element, {}});
  return tableOf(n, name, {x.element, {count == 1 ? 1 : x.shape().back()}});
}

Outputs scaler(Node &n) {
  if (failed(n.expectRank(0, 1, model::kMostAxes)))
    return failure();
  const Tensor x =
      isFloat(n.input(0).element) ? n.input(0) : n.convert(n.input(0), kFloat);
  return n.map(
      {x, perFeature(n, "offset", x, 0), perFeature(n, "scale", x, 1)},
      [](ArrayRef<Scalar> e) { return ((e[0] - e[1]) * e[2]).to(kFloat); });
}

Outputs imputer(Node &n) {
  if (failed(n.expectRank(0, 1, model::kMostAxes)))
    return failure();
  const Tensor x = n.input(0);
  const int64_t features = x.shape().back();
  const double replacedFloat = n.getFloat("replaced_value_float");
  const int64_t replacedInteger = n.getInt("replaced_value_int64");
  PLAIT_TRY(values, oneOf(n, {"imputed_value_floats", "imputed_value_int64s"}));
  if (isFloat(values.type.element) != isFloat(x.element) ||
      (values.type.count() != 1 && values.type.count() != features))
    return n.error() << "cannot fill " << x.type().spell() << " from "
                     << values.type.spell();
  const Tensor fills =
      n.broadcast(n.convert(n.constant(values), x.element), features);
  if (isFloat(x.element) && std::isnan(replacedFloat))
    return n.make<mlir::ai::FillMissingOp>(x.type(), x.value, fills.value);
  return n.map(x, fills, [&](Scalar e, Scalar fill) {
    return select(
        e == (isFloat(x.element) ? Scalar(replacedFloat) : replacedInteger),
        fill, e);
  });
}

Outputs normalizer(Node &n) {
  enum : uint8_t { Max, L1, L2 };
  PLAIT_TRY(norm, n.getChoice("norm", {"MAX", "L1", "L2"}));
  PLAIT_TRY(x, featuresOf(n));
  const Tensor totals =
      n.reduce(x, 1, norm == Max ? mlir::ai::lowest(kFloat) : 0,
               [&](Scalar sofar, Scalar e) {
                 return norm == Max
                            ? maximum(sofar, e)
                            : sofar + (norm == L1 ? absolute(e) : e * e);
               });
  const Tensor lengths = n.map(totals, [&](Scalar total) {
    return select(total == 0, 1,
                  norm == L2 ? total.apply<mlir::math::SqrtOp>() : total);
  });
  return n.reshape(n.map(x, lengths, std::divides<>()), n.input(0).shape());
}

Outputs binarizer(Node &n) {
  const double threshold = n.getFloat("threshold");
  return n.map(n.input(0), [&](Scalar e) {
    return ((isFloat(e.element) ? e : e.to(Element::Float64)) > threshold)
        .to(e.element);
  });
}

Outputs extractFeatures(Node &n) {
  if (failed(n.expectRank(0, 1, model::kMostAxes)))
    return failure();
  const Tensor x = n.input(0);
  const Tensor picked =
      gather(n, x, n.reshape(n.input(1), n.input(1).count()), x.rank() - 1);
  return x.rank() == 1 ? n.reshape(picked, {1, picked.count()}) : picked;
}

/// Each input is cut or padded to its width.
Outputs joinFeatures(Node &n) {
  const Integers widths = n.getInts("inputdimensions");
  const Tensors inputs = n.inputs();
  if (widths.size() != inputs.size())
    return n.error() << "inputdimensions must have a number for each input";
  Tensors parts;
  for (const auto [input, width] : llvm::zip(inputs, widths)) {
    const int64_t rows = input.rank() > 1 ? input.dim(0) : 1;
    const int64_t given = rows > 0 ? input.count() / rows : 0;
    const Tensor x = n.reshape(n.convert(input, kFloat), {rows, given});
    parts.push_back(n.generate({rows, width}, [&](Position p) {
      return select(p[1] < given, n.at(x, {p[0], minimum(p[1], given - 1)}), 0);
    }));
  }
  return n.concat(parts, 1);
}

/// Finds elements among constant keys, by a binary search on a word that is
/// made of each. Only long strings can share one.
class KeySearch {
public:
  KeySearch(Node &n, const Array &keys) : n(n), keys(n.constant(keys)) {
    const Integers given = wordsOf(keys);
    // Of equal keys, the last counts.
    std::vector<std::pair<int64_t, int64_t>> sorted;
    for (const auto [i, word] : llvm::enumerate(given))
      sorted.emplace_back(word, i);
    llvm::sort(sorted);
    int64_t run = 0;
    for (const auto [i, entry] : llvm::enumerate(sorted)) {
      run = i > 0 && sorted[i - 1].first == entry.first ? run + 1 : 1;
      longestRun = std::max(longestRun, run);
    }
    count = std::ssize(sorted);
    words =
        n.constant({count}, llvm::to_vector(llvm::make_first_range(sorted)));
    places =
        n.constant({count}, llvm::to_vector(llvm::make_second_range(sorted)));
  }

  /// The place of each element among the keys, or their number.
  Tensor find(const Tensor &x) {
    return n.map(x, [&](Scalar e) {
      const Scalar word = wordOf(e);
      Scalar first = n.number(0);
      for (int64_t left = count; left > 1; left -= left / 2)
        first = select(n.at(words, first + (left / 2 - 1)) < word,
                       first + left / 2, first);
      const auto test = [&](Scalar i, ArrayRef<Scalar> found) -> Scalars {
        const Scalar candidate = minimum(first + i, count - 1);
        const Scalar place = n.at(places, candidate);
        return {select(e.element == Element::String
                           ? n.at(keys, place) == e
                           : n.at(words, candidate) == word,
                       place, found[0])};
      };
      return n.loop(longestRun, n.number(count), test)[0];
    });
  }

private:
  static constexpr int64_t kMixer = 0x2545F4914F6CDD1D;
  static constexpr int64_t kNan = -1;

  static Integers wordsOf(const Array &keys) {
    Integers found = keys.integers();
    if (isFloat(keys.type.element))
      for (const double key : keys.doubles())
        found.push_back(std::isnan(key) ? kNan
                                        : std::bit_cast<int64_t>(key + 0.0));
    if (keys.type.element == Element::String) {
      for (const StringView &key : keys.as<StringView>()) {
        const auto [head, tail] = std::bit_cast<std::array<uint64_t, 2>>(key);
        found.push_back(
            static_cast<int64_t>(head * kMixer + (key.isInline() ? tail : 0)));
      }
    }
    return found;
  }

  Scalar wordOf(const Scalar &e) {
    if (e.element == Element::String) {
      const Scalar head = e.to(Element::Int64);
      const Scalar tail = e.apply<mlir::arith::ShRUIOp>(64).to(Element::Int64);
      return head * kMixer +
             select(head.to(Element::UInt32) > StringView::kInlineSize, 0,
                    tail);
    }
    if (!isFloat(e.element))
      return e.to(Element::Int64);
    const Scalar plain = select(e == 0, 0, e).to(Element::Float64);
    const Scalar bits(
        n.b, mlir::arith::BitcastOp::create(n.b, n.b.getI64Type(), plain.value),
        Element::Int64);
    return select(isNaN(e), kNan, bits);
  }

  Node &n;
  Tensor keys, words, places;
  int64_t count = 0;
  int64_t longestRun = 0;
};

FailureOr<Tensor> findAmong(Node &n, const Tensor &x, const Array &keys) {
  const auto kindOf = [](Element e) {
    return e == Element::String ? 2 : int{isFloat(e)};
  };
  if (kindOf(x.element) != kindOf(keys.type.element))
    return n.error() << "its keys are " << nameOf(keys.type.element)
                     << ", but its input is " << nameOf(x.element);
  return KeySearch(n, keys).find(x);
}

Outputs oneHot(Node &n) {
  PLAIT_TRY(categories, oneOf(n, {"cats_int64s", "cats_strings"}));
  const int64_t count = categories.type.count();
  const Tensor x = n.input(0);
  PLAIT_TRY(places,
            findAmong(n, isFloat(x.element) ? n.convert(x, Element::Int64) : x,
                      categories));
  if (!n.getFlag("zeros", true))
    places = n.map(places, [&](Scalar place) {
      n.require(place < count, "a value is not among the categories");
      return place;
    });
  Shape shape = x.shape();
  shape.push_back(count);
  return n.generate(shape, [&](Position p) {
    return (n.at(places, p.drop_back()).to(Element::Int32) ==
            p.back().to(Element::Int32))
        .to(kFloat);
  });
}

/// What an encoder gives for a key that it lacks.
Tensor defaultOf(Node &n, Element element) {
  const int64_t integer = n.getInt("default_int64", -1);
  const double number = n.getFloat("default_float", -0.0F);
  const Array *text = n.getArray("default_string");
  if (const Array *given = n.getArray("default_tensor"))
    return n.reshape(n.constant(*given), 1);
  if (element != Element::String)
    return n.fill({element, {1}}, isFloat(element) ? Scalar(number) : integer);
  // It is short, so it points at nothing.
  const StringView unused("_Unused");
  return n.constant(Array{{element, {1}}, text ? text->data : &unused});
}

Outputs encode(Node &n, const Array &keys, const Array &values) {
  if (keys.type.count() != values.type.count())
    return n.error() << "it has " << keys.type.count() << " keys, but "
                     << values.type.count() << " values";
  PLAIT_TRY(places, findAmong(n, n.input(0), keys));
  const Tensor table =
      n.concat({n.constant(values), defaultOf(n, values.type.element)}, 0);
  return n.map(places, [&](Scalar place) { return n.at(table, place); });
}

Outputs encodeEitherWay(Node &n, const Array &texts, const Array &numbers) {
  return n.input(0).element == Element::String ? encode(n, texts, numbers)
                                               : encode(n, numbers, texts);
}

Outputs mapCategories(Node &n) {
  PLAIT_TRY(texts, oneOf(n, {"cats_strings"}));
  PLAIT_TRY(numbers, oneOf(n, {"cats_int64s"}));
  return encodeEitherWay(n, texts, numbers);
}

Outputs numberLabels(Node &n) {
  PLAIT_TRY(texts, oneOf(n, {"classes_strings"}));
  const auto numbers = llvm::to_vector(llvm::seq(texts.type.count()));
  return encodeEitherWay(n, texts,
                         {{Element::Int64, texts.type.shape}, numbers.data()});
}

Outputs encodeLabels(Node &n) {
  PLAIT_TRY(keys, oneOf(n, {"keys_strings", "keys_int64s", "keys_floats",
                            "keys_tensor"}));
  PLAIT_TRY(values, oneOf(n, {"values_strings", "values_int64s",
                              "values_floats", "values_tensor"}));
  return encode(n, keys, values);
}

Outputs zipMap(Node &n) {
  PLAIT_TRY(labels, oneOf(n, {"classlabels_int64s", "classlabels_strings"}));
  PLAIT_TRY(x, featuresOf(n));
  if (x.dim(1) != labels.type.count())
    return n.error() << "it has " << labels.type.count() << " labels for "
                     << x.type().spell();
  x.keys = std::make_shared<const Array>(labels);
  return x;
}

} // namespace

Operators featureOperators() {
  return {{"Scaler", scaler, 1, kTabular},
          {"Imputer", imputer, 1, kTabular},
          {"Normalizer", normalizer, 1, kTabular},
          {"Binarizer", binarizer, 1, kTabular},
          {"ArrayFeatureExtractor", extractFeatures, 1, kTabular},
          {"FeatureVectorizer", joinFeatures, 1, kTabular},
          {"OneHotEncoder", oneHot, 1, kTabular},
          {"CategoryMapper", mapCategories, 1, kTabular},
          {"LabelEncoder", numberLabels, 1, kTabular},
          {"LabelEncoder", encodeLabels, 2, kTabular},
          {"ZipMap", zipMap, 1, kTabular}};
}

} // namespace plait::onnx
