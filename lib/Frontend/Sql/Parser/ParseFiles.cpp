#include "Grammar.h"

#include "plait/Support/Text.h"

namespace plait::frontend {

Grammar::Grammar(std::vector<Token> tokens, Statement &statement,
                 LogicalType &type)
    : TokenCursor(std::move(tokens)), statement(statement),
      origin(peek().text.data()) {
  type = parseType().type;
  if (peek().kind != Token::End)
    failExpecting("the end of the type");
}

/// `INTEGER` or `'INTEGER'`.
LogicalType Grammar::parseTypeOption() {
  if (peek().kind != Token::String)
    return parseType().type;
  const Token &text = take();
  LogicalType type;
  Expected<std::vector<Token>> tokens = Lexer(text.value).nextStatement();
  const std::optional<Error> error =
      tokens ? Grammar(std::move(*tokens), statement, type).failure()
             : tokens.error();
  if (error)
    fail(error->what(), text.location);
  return type;
}

/// `{name: type, ...}` or `[type, ...]`.
std::vector<Member> Grammar::parseTypeOptions() {
  const bool named = !accept("[");
  if (named)
    expect("{");
  std::vector<Member> columns;
  do {
    std::string name;
    if (named) {
      name = peek().kind == Token::String ? take().value
                                          : parseLabel("a column name").text;
      expect(":");
    }
    columns.push_back({std::move(name), parseTypeOption()});
  } while (accept(","));
  expect(named ? "}" : "]");
  return columns;
}

void Grammar::parseReaderOption(ast::Files &files) {
  const Name option = parseLabel("the name of an option");
  if (!accept("=") && !accept("=>") && !accept(":="))
    failExpecting("\"=\"");
  const std::string name = foldCase(option.text);
  if (name == "columns") {
    files.columns = parseTypeOptions();
  } else if (name == "types" || name == "dtypes" || name == "column_types") {
    files.types = parseTypeOptions();
  } else if (accept("[")) {
    for (const Expr *value : parseExprs())
      files.options.emplace_back(option, value);
    expect("]");
  } else {
    files.options.emplace_back(option, parseExpr());
  }
}

/// A bare word is text.
const ast::Expr *Grammar::parseCopyValue() {
  if (peek().kind == Token::Word || peek().kind == Token::QuotedName) {
    const Name word = parseLabel("a value");
    return make(word.location, ast::Literal{word.text});
  }
  return parsePrimary();
}

/// `NAME`, `NAME value` or `NAME (value, ...)`.
void Grammar::parseCopyOption(ast::Files &files, bool inList) {
  const Name option = parseLabel("the name of an option");
  const auto add = [&](const Expr *value) {
    files.options.emplace_back(option, value);
  };
  if (!accept("="))
    accept("as");
  if (accept("(")) {
    do
      add(parseCopyValue());
    while (accept(","));
    expect(")");
  } else if (inList ? !atAny({",", ")"}) : peek().kind == Token::String) {
    add(parseCopyValue());
  } else if (!inList && foldCase(option.text) == "csv") {
    files.options.emplace_back(Name{"format", option.location},
                               make(option.location, ast::Literal{"csv"}));
  } else {
    add(make(option.location, ast::Literal{true}));
  }
}

ast::Files Grammar::parseCopiedFile() {
  refuse({"stdin", "stdout", "program"}, "COPY with ");
  if (peek().kind != Token::String && peek().kind != Token::Parameter)
    failExpecting("a path in single quotes");
  ast::Files files{.patterns = {parsePrimary()}};
  accept("with");
  if (accept("(")) {
    do
      parseCopyOption(files, true);
    while (continuesList());
    expect(")");
  }
  // PostgreSQL's older form: `WITH CSV HEADER DELIMITER ';'`.
  while (peek().kind == Token::Word && !at("where"))
    parseCopyOption(files, false);
  refuse({"where"}, "COPY with ");
  return files;
}

/// `SELECT columns FROM table`.
const ast::Query *Grammar::selectFrom(const ast::Alias &table) {
  ast::Select select;
  for (const auto &[name, location] : table.columns)
    select.items.push_back({make(location, ast::Column{.name = name})});
  if (select.items.empty())
    select.items.emplace_back();
  select.from.push_back({{table.name, table.name.location}});
  return makeQuery(table.name.location, std::move(select));
}

void Grammar::parseCopy() {
  const ast::Query *query = nullptr;
  if (at("(")) {
    query = parseQueryInParentheses();
  } else {
    ast::Alias table{parseTableName()};
    if (at("("))
      table.columns = parseColumnNames();
    if (accept("from")) {
      statement.node = ast::Insert{.target = table, .files = parseCopiedFile()};
      return;
    }
    query = selectFrom(table);
  }
  expect("to");
  statement.node = ast::CopyTo{query, parseCopiedFile()};
}

} // namespace plait::frontend
