#include "Grammar.h"

#include "plait/Support/Spelling.h"
#include "plait/Support/Text.h"
#include "plait/Support/TextScanner.h"

#include <charconv>

namespace plait::frontend {

using ast::Expr;
using ast::Literal;

std::optional<Value> ast::numberValue(std::string_view text) {
  const auto read = [&](LogicalType type) -> std::optional<Value> {
    if (const std::optional<Datum> datum = parseDatum(type, text))
      return Value(type, *datum);
    return std::nullopt;
  };
  if (std::ranges::any_of(text, isAsciiLetter))
    return read(TypeId::Double);
  const size_t point = std::min(text.find('.'), text.size());
  if (point == text.size())
    for (const TypeId type : {TypeId::Integer, TypeId::BigInt})
      if (std::optional<Value> value = read(type))
        return value;

  const size_t first = std::min(text.find_first_of("123456789"), point);
  const auto scale = std::ranges::count_if(text.substr(point), isAsciiDigit);
  const auto digits = std::ranges::count_if(text.substr(first), isAsciiDigit);
  if (digits > LogicalType::kMaxDecimalDigits)
    return read(TypeId::Double);
  return read(LogicalType::decimal(std::max<int>(digits, 1), scale));
}

Expr *Grammar::parsePrimary() {
  const Token &token = peek();
  if (token.kind == Token::Number)
    return parseNumber(/*negative=*/false);
  if (token.kind == Token::String)
    return make(token.location, Literal{take().value});
  if (token.kind == Token::Parameter)
    return parseParameter();
  if (at("("))
    return parseParenthesized();
  if (Expr *expr = parseNestedLiteral())
    return expr;
  if (Expr *expr = parseKeywordExpr())
    return expr;
  if (atTypedLiteral())
    return parseTypedLiteral();
  if ((atName() || atAny({"left", "right"})) && peek(1).is("("))
    return parseCall();
  if (!atName())
    failExpecting("an expression");
  return parseColumn();
}

Expr *Grammar::parseNumber(bool negative) {
  const SourceLocation location = peek().location;
  if (negative)
    take();
  std::optional<Value> value =
      ast::numberValue((negative ? "-" : "") + take().value);
  if (!value)
    fail("this number is out of range for DOUBLE", location);
  return make(location, Literal{std::move(value).value_or(Value())});
}

Expr *Grammar::parseParameter() {
  const Token &token = take();
  size_t number = 0;
  if (token.value.empty()) {
    number = ++questionMarks;
  } else {
    numberedParameters = true;
    std::from_chars(token.value.data(), token.value.data() + token.value.size(),
                    number);
  }
  if (number == 0)
    fail("there is no such parameter; they count from $1", token.location);
  if (numberedParameters && questionMarks > 0)
    fail("a statement cannot mix ? and $1 parameters", token.location);
  return make(token.location, ast::Parameter{number});
}

Expr *Grammar::parseParenthesized() {
  const SourceLocation location = peek().location;
  if (atQueryInParentheses())
    return make(location, ast::Subquery{parseQueryInParentheses()});
  ast::Exprs exprs = parseExprsInParentheses();
  if (exprs.size() > 1)
    return make(location, ast::Form::Row, std::move(exprs));
  // The node is this parser's own, and its text grows by the parentheses.
  return const_cast<Expr *>(exprs.front());
}

/// Null if no such expression starts here.
Expr *Grammar::parseKeywordExpr() {
  const SourceLocation location = peek().location;
  if (accept("null"))
    return make(location, Literal{});
  if (atAny({"true", "false"}))
    return make(location, Literal{take().is("true")});
  if (accept("default"))
    return make(location, ast::Form::Default);
  if (at("case"))
    return parseCase();
  if (atAny({"current_date", "current_timestamp", "localtimestamp"}) &&
      !peek(1).is("("))
    return make(location, ast::Call{take().value});
  if (atInterval())
    return parseInterval();
  if (!peek(1).is("("))
    return nullptr;
  if (atAny({"cast", "try_cast"}))
    return parseCast();
  if (accept("array"))
    return make(location,
                ast::Subquery{parseQueryInParentheses(), ast::Subquery::Array});
  if (accept("exists"))
    return make(location, ast::Subquery{parseQueryInParentheses(),
                                        ast::Subquery::Exists});
  if (accept("row"))
    return make(location, ast::Form::Row, parseExprsInParentheses());
  return nullptr;
}

Expr *Grammar::parseColumn() {
  Name first = parseName("a column name");
  ast::Column column{.name = std::move(first.text)};
  if (accept("."))
    column.table = std::exchange(column.name, parseLabel("a column name").text);
  return make(first.location, std::move(column));
}

Expr *Grammar::parseCase() {
  const SourceLocation location = take().location;
  ast::Exprs operands;
  const bool hasSubject = !at("when");
  if (hasSubject)
    operands.push_back(parseExpr());
  do {
    expect("when");
    operands.push_back(parseExpr());
    expect("then");
    operands.push_back(parseExpr());
  } while (at("when"));
  operands.push_back(accept("else") ? parseExpr() : make(location, Literal{}));
  expect("end");
  return make(location, ast::Case{hasSubject}, std::move(operands));
}

Expr *Grammar::parseCast() {
  const Token &word = take();
  expect("(");
  const Expr *operand = parseExpr();
  expect("as");
  const ast::Cast cast{parseType(), word.is("try_cast")};
  expect(")");
  return make(word.location, cast, {operand});
}

Expr *Grammar::parseCall() {
  const Token &name = take();
  ast::Call call{foldCase(name.value)};
  ast::Exprs arguments;
  expect("(");
  if (name.is("extract"))
    arguments = parseExtractArguments();
  else if (name.is("substring"))
    arguments = parseSubstringArguments();
  else if (name.is("overlay"))
    arguments = parseOverlayArguments();
  else if (name.is("position"))
    arguments = parsePositionArguments();
  else if (name.is("trim"))
    arguments = parseTrimArguments(call.name);
  else
    parseArguments(call, arguments);
  expect(")");
  parseCallClauses(call);
  return make(name.location, std::move(call), std::move(arguments));
}

void Grammar::parseArguments(ast::Call &call, ast::Exprs &arguments) {
  call.star = peek(1).is(")") && accept("*");
  if (call.star || at(")"))
    return;
  call.distinct = !accept("all") && accept("distinct");
  arguments = parseArgumentList(call);
  if (accept("order"))
    call.order = parseOrderKeys();
  parseNullTreatment(call);
}

/// `field FROM value`
ast::Exprs Grammar::parseExtractArguments() {
  if (peek().kind != Token::String && !atName())
    failExpecting("a field, such as YEAR");
  const Token &field = take();
  expect("from");
  return {make(field.location, Literal{field.value}), parseExpr()};
}

/// `text FROM start FOR length`, in either order, or with commas.
ast::Exprs Grammar::parseSubstringArguments() {
  ast::Exprs arguments = {parseExpr()};
  if (!atAny({"from", "for"})) {
    while (continuesList())
      arguments.push_back(parseExpr());
    return arguments;
  }
  const Expr *length = accept("for") ? parseExpr() : nullptr;
  arguments.push_back(accept("from") ? parseExpr()
                                     : make(peek().location, Literal{1}));
  if (!length && accept("for"))
    length = parseExpr();
  if (length)
    arguments.push_back(length);
  return arguments;
}

/// `text PLACING part FROM start [FOR length]`, or with commas.
ast::Exprs Grammar::parseOverlayArguments() {
  ast::Exprs arguments = parseExprs();
  for (const std::string_view word : {"placing", "from", "for"}) {
    if (!accept(word))
      break;
    arguments.push_back(parseExpr());
  }
  return arguments;
}

/// `part IN text`, which is `position(text, part)`.
ast::Exprs Grammar::parsePositionArguments() {
  const Expr *part = parseExpr(Precedence::Membership);
  expect("in");
  return {parseExpr(), part};
}

/// `[BOTH | LEADING | TRAILING] [characters] FROM text`, or with a comma.
ast::Exprs Grammar::parseTrimArguments(std::string &function) {
  if (accept("leading"))
    function = "ltrim";
  else if (accept("trailing"))
    function = "rtrim";
  else
    accept("both");
  if (accept("from"))
    return parseExprs();
  ast::Exprs arguments = parseExprs();
  if (accept("from"))
    arguments.insert(arguments.begin(), parseExpr());
  return arguments;
}

} // namespace plait::frontend
