#include "plait/Frontend/Sql/Ast.h"

#include <gtest/gtest.h>

namespace plait::frontend {
namespace {

/// `line:column: message`, or `ok`.
std::string errorOf(std::string_view script) {
  const Expected<std::vector<StatementPtr>> parsed = parseScript(script);
  if (parsed)
    return "ok";
  const SourceLocation place = parsed.error().location();
  return std::to_string(place.line) + ':' + std::to_string(place.column) +
         ": " + parsed.error().what();
}

/// The tree under `expr`: leaves as written, and operands in brackets.
std::string shapeOf(const ast::Expr &expr) {
  if (expr.operands.empty())
    return std::string(expr.source);
  std::string shape;
  for (const ast::Expr *operand : expr.operands)
    shape += (shape.empty() ? "[" : " ") + shapeOf(*operand);
  return shape + ']';
}

struct Parsed {
  explicit Parsed(const std::string &expression) {
    Expected<std::vector<StatementPtr>> script =
        parseScript("SELECT " + expression);
    if (!script)
      throw Error(script.error().what());
    statement = script->front();
  }

  const ast::Expr &expr() const {
    const ast::Query &query = *std::get<const ast::Query *>(statement->node);
    return *std::get<ast::Select>(query.body).items.front().expr;
  }

  StatementPtr statement;
};

std::string shapeOf(const std::string &text) {
  return shapeOf(Parsed(text).expr());
}

Value literalOf(const std::string &text) {
  return std::get<ast::Literal>(Parsed(text).expr().node).value;
}

TEST(Parser, SplitsScriptsAtSemicolonsOutsideQuotesAndComments) {
  auto script =
      parseScript(";SELECT ';' /* ; /* ; */ ; */ ;; -- ;\n  SELECT $x$;$x$");
  ASSERT_TRUE(script);
  ASSERT_EQ(script->size(), 2U);
  EXPECT_EQ(textOf(*script->front()), "SELECT ';'");
  EXPECT_EQ(textOf(*script->back()), "SELECT $x$;$x$");
  EXPECT_EQ(locationOf(*script->back()).line, 2U);
  EXPECT_EQ(locationOf(*script->back()).column, 3U);
}

TEST(Parser, FollowsPostgresPrecedence) {
  EXPECT_EQ(shapeOf("a + b * c - d"), "[[a [b c]] d]");
  EXPECT_EQ(shapeOf("a OR b AND NOT c = d"), "[a [b [[c d]]]]");
  EXPECT_EQ(shapeOf("a = b IS NULL"), "[[a b]]");
  EXPECT_EQ(shapeOf("a || b + c LIKE d"), "[[a [b c]] d]");
  EXPECT_EQ(shapeOf("a BETWEEN b AND c AND d"), "[[a b c] d]");
  EXPECT_EQ(shapeOf("a = b IN (c, d)"), "[a [b c d]]");
  EXPECT_EQ(shapeOf("-a ^ b ^ c"), "[[[a] b] c]");
  EXPECT_EQ(shapeOf("-a::int"), "[[a]]");
  EXPECT_EQ(shapeOf("a<-b"), "[a [b]]");
}

TEST(Parser, KeepsChainsOfConnectivesFlat) {
  EXPECT_EQ(shapeOf("a AND b AND c OR d OR e"), "[[a b c] d e]");
}

TEST(Parser, TypesNumbersByTheirSpelling) {
  const std::pair<const char *, const char *> cases[] = {
      {"2147483647", "INTEGER"},
      {"-2147483648", "INTEGER"},
      {"2147483648", "BIGINT"},
      {"9223372036854775808", "DECIMAL(19,0)"},
      {"1_000.50", "DECIMAL(6,2)"},
      {"0.05", "DECIMAL(2,2)"},
      {"007.", "DECIMAL(1,0)"},
      {"0.", "DECIMAL(1,0)"},
      {"1e3", "DOUBLE"},
      {"0.123456789012345678901234567890123456789", "DOUBLE"}};
  for (const auto &[text, type] : cases)
    EXPECT_EQ(literalOf(text).type().str(), type) << text;
}

TEST(Parser, ReadsEveryFormOfString) {
  EXPECT_EQ(literalOf(R"('it''s \n')").str(), "it's \\n");
  EXPECT_EQ(literalOf(R"(E'\t\x41\101\'\u00e9\uD83D\uDE00')").str(),
            "\tAA'é😀");
  EXPECT_EQ(literalOf("'one'\n  ' two'").str(), "one two");
  EXPECT_EQ(literalOf("$a$ $$ ' $a$").str(), " $$ ' ");
}

TEST(Parser, LocatesErrors) {
  const std::pair<const char *, const char *> cases[] = {
      {"SELECT 1;\nSELECT (2 + FROM t",
       "2:13: syntax error: expected an expression, found \"FROM\""},
      {"SELECT (1 -- open\n",
       "1:10: syntax error: expected \")\", found the end of the input"},
      {"SELECT 'é', 'x", "1:14: this string has no closing quote"},
      {"SELECT /* /* */", "1:8: this comment has no closing */"},
      {"SELECT '\xff'", "1:8: this is not valid UTF-8"},
      {R"(SELECT E'\xff')", "1:8: this is not valid UTF-8"},
      {"SELECT \x1b[0m", "1:8: unexpected character \\x1b"},
      {"SELECT 1.2.3",
       "1:8: expected a blank or an operator after this number"},
      {"SELECT $1, ?", "1:12: a statement cannot mix ? and $1 parameters"},
      {"SELECT 1::intger",
       "1:11: unknown type \"intger\"; did you mean \"integer\"?"}};
  for (const auto &[text, message] : cases)
    EXPECT_EQ(errorOf(text), message);
}

} // namespace
} // namespace plait::frontend
