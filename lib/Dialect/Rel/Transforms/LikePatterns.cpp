#include "LikePatterns.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::rel;

using Segments = SmallVector<std::string>;

/// The texts between runs of `%`. Only the first and the last can be empty.
static std::optional<Segments> splitPattern(StringRef pattern,
                                            StringRef escape) {
  if (escape.size() > 1)
    return std::nullopt;
  Segments segments(1);
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (escape.contains(pattern[i])) {
      if (++i == pattern.size())
        return std::nullopt;
      segments.back() += pattern[i];
    } else if (pattern[i] == '_') {
      return std::nullopt;
    } else if (pattern[i] != '%') {
      segments.back() += pattern[i];
    } else if (segments.size() == 1 || !segments.back().empty()) {
      segments.emplace_back();
    }
  }
  return segments;
}

static std::optional<Segments> segmentsOf(sql::CallOp call) {
  SmallVector<StringRef, 2> arguments;
  for (const Value input : call.getInputs().drop_front()) {
    const sql::LiteralAttr literal = sql::asLiteral(input);
    if (!literal || literal.getNull())
      return std::nullopt;
    arguments.push_back(literal.getBytes());
  }
  return splitPattern(arguments[0], arguments.size() > 1 ? arguments[1] : "\\");
}

Value rel::specializeLike(sql::CallOp call, ExpressionPool &pool) {
  if (call.getCallee() != "like")
    return {};
  const std::optional<Segments> found = segmentsOf(call);
  if (!found)
    return {};

  const Segments &segments = *found;
  const Location loc = call.getLoc();
  const Value text = call.getInputs().front();
  const auto test = [&](StringRef function, const std::string &argument) {
    return pool.create<sql::CallOp>(
        loc, call.getType(), function,
        ValueRange{text, pool.constant(loc, argument)});
  };
  if (segments.size() == 1)
    return pool.compare(sql::Predicate::Eq, text,
                        pool.constant(loc, segments[0]));
  if (segments.size() == 2 && segments[1].empty())
    return test("starts_with", segments[0]);
  if (segments.size() == 2 && segments[0].empty())
    return test("ends_with", segments[1]);
  if (segments.size() == 3 && segments[0].empty() && segments[2].empty())
    return test("contains", segments[1]);
  if (llvm::any_of(segments, [](StringRef s) { return s.contains('%'); }))
    return {};
  return test("like_segments", llvm::join(segments, "%"));
}
