#include "LikePatterns.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::rel;

namespace {

/// A valid pattern.
struct LikePattern {
  /// The texts between runs of `%` and `_`. Only the first and the last can be
  /// empty.
  SmallVector<std::string> segments{""};
  bool hasUnderscore = false;
  /// The whole, with a backslash for its escape.
  std::string text;
};

} // namespace

static std::optional<LikePattern> splitPattern(StringRef pattern,
                                               StringRef escape) {
  if (escape.size() > 1)
    return std::nullopt;
  LikePattern split;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const bool escaped = escape.contains(pattern[i]);
    if (escaped && ++i == pattern.size())
      return std::nullopt;
    const bool isWild = !escaped && (pattern[i] == '%' || pattern[i] == '_');
    if (!isWild && StringRef("%_\\").contains(pattern[i]))
      split.text += '\\';
    split.text += pattern[i];
    split.hasUnderscore |= isWild && pattern[i] == '_';
    if (!isWild)
      split.segments.back() += pattern[i];
    else if (split.segments.size() == 1 || !split.segments.back().empty())
      split.segments.emplace_back();
  }
  return split;
}

static std::optional<LikePattern> patternOf(sql::CallOp call) {
  SmallVector<StringRef, 2> arguments;
  for (const Value input : call.getInputs().drop_front()) {
    const sql::LiteralAttr literal = sql::asLiteral(input);
    if (!literal || literal.getNull())
      return std::nullopt;
    arguments.push_back(literal.getBytes());
  }
  return splitPattern(arguments[0], arguments.size() > 1 ? arguments[1] : "\\");
}

static Value screen(sql::CallOp call, const LikePattern &pattern,
                    bool ignoresCase, ExpressionPool &pool) {
  const Location loc = call.getLoc();
  Value segments = pool.constant(loc, llvm::join(pattern.segments, "%"));
  if (ignoresCase)
    segments = pool.create<sql::CallOp>(loc, segments.getType(), "lower",
                                        ValueRange{segments});
  const Value whole = pool.constant(loc, pattern.text);
  return pool.create<sql::CallOp>(
      loc, call.getType(), ignoresCase ? "ilike_screened" : "like_screened",
      ValueRange{call.getInputs().front(), segments, whole});
}

Value rel::specializeLike(sql::CallOp call, ExpressionPool &pool) {
  const bool ignoresCase = call.getCallee() == "ilike";
  if (!ignoresCase && call.getCallee() != "like")
    return {};
  const std::optional<LikePattern> found = patternOf(call);
  if (!found)
    return {};

  const ArrayRef<std::string> segments = found->segments;
  const Location loc = call.getLoc();
  const Value text = call.getInputs().front();
  const auto test = [&](StringRef function, const std::string &argument) {
    return pool.create<sql::CallOp>(
        loc, call.getType(), function,
        ValueRange{text, pool.constant(loc, argument)});
  };
  const bool hasPercent =
      llvm::any_of(segments, [](StringRef s) { return s.contains('%'); });
  if (ignoresCase || found->hasUnderscore)
    return hasPercent ? Value() : screen(call, *found, ignoresCase, pool);
  if (segments.size() == 1)
    return pool.compare(sql::Predicate::Eq, text,
                        pool.constant(loc, segments[0]));
  if (segments.size() == 2 && segments[1].empty())
    return test("starts_with", segments[0]);
  if (segments.size() == 2 && segments[0].empty())
    return test("ends_with", segments[1]);
  if (segments.size() == 3 && segments[0].empty() && segments[2].empty())
    return test("contains", segments[1]);
  return hasPercent ? Value()
                    : test("like_segments", llvm::join(segments, "%"));
}
