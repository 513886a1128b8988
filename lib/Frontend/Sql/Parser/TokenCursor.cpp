#include "TokenCursor.h"

#include "plait/Support/Text.h"
#include "plait/Support/TextScanner.h"

#include <charconv>

namespace plait::frontend {
namespace {

/// The words that cannot be names without quotes. PostgreSQL reserves each of
/// them too, but for QUALIFY.
constexpr std::string_view kReserved[] = {
    "all",      "and",     "any",       "as",          "asc",     "case",
    "cast",     "collate", "create",    "cross",       "default", "desc",
    "distinct", "else",    "end",       "except",      "false",   "fetch",
    "for",      "from",    "full",      "group",       "having",  "ilike",
    "in",       "inner",   "intersect", "into",        "is",      "isnull",
    "join",     "lateral", "left",      "like",        "limit",   "natural",
    "not",      "notnull", "null",      "offset",      "on",      "or",
    "order",    "outer",   "qualify",   "returning",   "right",   "select",
    "similar",  "some",    "table",     "tablesample", "then",    "true",
    "union",    "using",   "when",      "where",       "window",  "with"};
static_assert(std::ranges::is_sorted(kReserved));

bool isReserved(const Token &token) {
  return token.kind == Token::Word &&
         std::ranges::binary_search(kReserved, std::string_view(token.value));
}

std::string upperCase(std::string_view phrase) {
  std::string upper(phrase);
  for (char &c : upper)
    if (isAsciiLetter(c))
      c &= ~0x20;
  return upper;
}

std::string describe(const Token &token) {
  constexpr size_t kLongest = 40;
  if (token.text.empty())
    return "the end of the input";
  const std::string text = printable(token.text.substr(0, kLongest)) +
                           (token.text.size() > kLongest ? "..." : "");
  const bool quoted =
      token.kind == Token::String || token.kind == Token::QuotedName;
  return quoted ? text : '"' + text + '"';
}

} // namespace

TokenCursor::Level TokenCursor::descend(unsigned &depth, unsigned limit,
                                        std::string_view what) {
  if (depth >= limit)
    fail(std::string(what) + " may nest at most " + std::to_string(limit) +
             " deep",
         peek().location);
  return Level(depth);
}

const Token &TokenCursor::take() {
  const Token &token = peek();
  if (token.kind != Token::End)
    ++position;
  return token;
}

bool TokenCursor::atAny(Words spellings, size_t ahead) const {
  return std::ranges::any_of(spellings, [&](std::string_view spelling) {
    return peek(ahead).is(spelling);
  });
}

bool TokenCursor::atName(size_t ahead) const {
  const Token &token = peek(ahead);
  return token.kind == Token::QuotedName ||
         (token.kind == Token::Word && !isReserved(token));
}

bool TokenCursor::accept(std::string_view phrase) {
  size_t count = 0;
  while (!phrase.empty()) {
    const std::string_view word = phrase.substr(0, phrase.find(' '));
    if (!peek(count++).is(word))
      return false;
    phrase.remove_prefix(std::min(word.size() + 1, phrase.size()));
  }
  position += count;
  return true;
}

void TokenCursor::expect(std::string_view phrase) {
  if (!accept(phrase))
    failExpecting(isAsciiLetter(phrase.front())
                      ? upperCase(phrase)
                      : '"' + std::string(phrase) + '"');
}

bool TokenCursor::continuesList() {
  if (!accept(","))
    return false;
  return peek().kind != Token::End &&
         !atAny({")", "]", "}", "from", "where", "group", "having", "order",
                 "limit", "offset", "fetch", "union", "intersect", "except",
                 "window", "qualify"});
}

Name TokenCursor::parseName(std::string_view what) {
  if (isReserved(peek()))
    fail("expected " + std::string(what) + ", found the keyword " +
             upperCase(peek().value) + ", which as a name needs double quotes",
         peek().location);
  return parseLabel(what);
}

Name TokenCursor::parseLabel(std::string_view what) {
  if (peek().kind != Token::Word && peek().kind != Token::QuotedName)
    failExpecting(what);
  const Token &token = take();
  return {token.kind == Token::Word ? std::string(token.text) : token.value,
          token.location};
}

std::vector<Name> TokenCursor::parseColumnNames() {
  std::vector<Name> names;
  expect("(");
  do
    names.push_back(parseName("a column name"));
  while (continuesList());
  expect(")");
  return names;
}

int TokenCursor::parseInteger(std::string_view what, int least, int most) {
  const std::string &digits = peek().value;
  const char *end = digits.data() + digits.size();
  int number = least - 1;
  if (peek().kind != Token::Number ||
      std::from_chars(digits.data(), end, number).ptr != end ||
      number < least || number > most)
    failExpecting(std::string(what) + " from " + std::to_string(least) +
                  " to " + std::to_string(most));
  take();
  return std::clamp(number, least, most);
}

void TokenCursor::fail(const std::string &message, SourceLocation location) {
  if (!error)
    error.emplace(message, location);
  position = tokens.size() - 1;
}

void TokenCursor::failExpecting(std::string_view what) {
  fail("syntax error: expected " + std::string(what) + ", found " +
           describe(peek()),
       peek().location);
}

void TokenCursor::refuse(Words phrases, std::string_view prefix) {
  const SourceLocation location = peek().location;
  for (const std::string_view phrase : phrases)
    if (accept(phrase))
      fail(std::string(prefix) + upperCase(phrase) + " is not implemented",
           location);
}

void TokenCursor::refuseAt(std::string_view token, std::string_view features) {
  if (at(token))
    fail(std::string(features) + " are not implemented", peek().location);
}

} // namespace plait::frontend
