#include "Grammar.h"

// A lambda over a list is a subquery over its elements, and so is compiled as
// any expression is:
//
//   CASE WHEN list IS NOT NULL THEN ARRAY(
//     SELECT result FROM unnest(list) WITH ORDINALITY AS _(element, position)
//     WHERE condition ORDER BY position) END

namespace plait::frontend {

using ast::Expr;

Expr *Grammar::overElements(SourceLocation location, const Expr *list,
                            std::vector<Name> parameters, const Expr *result,
                            const Expr *condition) {
  // No name in a script can hold a zero byte.
  const Name hidden{std::string(1, '\0'), location};
  if (!list->as<ast::Column>()) {
    // The list is read twice, and in a chain of calls that would multiply.
    const Name once{hidden.text + "list", location};
    const ast::TableRef table{
        .source = makeQuery(location, ast::Select{.items = {{list}}}),
        .location = location,
        .alias = {once, {once}}};
    const Expr *column = make(location, ast::Column{once.text, once.text});
    const ast::Select select{
        .items = {{overElements(location, column, parameters, result,
                                condition)}},
        .from = {{table}}};
    return make(location, ast::Subquery{makeQuery(location, select)});
  }
  if (parameters.size() > 2)
    fail("a lambda takes an element, and optionally its position", location);
  parameters.resize(2, hidden);
  const auto read = [&](const Name &parameter) {
    return make(location, ast::Column{hidden.text, parameter.text});
  };
  const ast::TableRef elements{
      .source =
          ast::SetInFrom{make(location, ast::Call{"unnest"}, {list}), true},
      .location = location,
      .alias = {hidden, parameters}};
  ast::Query *query = makeQuery(
      location, ast::Select{.items = {{result ? result : read(parameters[0])}},
                            .from = {{elements}},
                            .where = condition});
  query->orderBy = {{read(parameters[1])}};
  return make(location, ast::Case{},
              {make(location, ast::Form::IsNotNull, {list}),
               make(location, ast::Subquery{query, ast::Subquery::Array}),
               make(location, ast::Literal{})});
}

std::vector<Name> Grammar::parseLambdaParameters() {
  if (at("("))
    return parseColumnNames();
  std::vector<Name> names;
  do
    names.push_back(parseName("a lambda's parameter"));
  while (accept(","));
  return names;
}

/// `list_transform(list, x -> x + 1)` or `list_filter(list, lambda x: x > 0)`.
/// Null if no such call starts here.
Expr *Grammar::parseCallWithLambda() {
  const bool filters = atAny({"list_filter", "array_filter"});
  if (!peek(1).is("(") ||
      (!filters && !atAny({"list_transform", "array_transform", "list_apply"})))
    return nullptr;
  const SourceLocation location = take().location;
  expect("(");
  const Expr *list = parseExpr();
  expect(",");
  const bool hasKeyword = accept("lambda");
  const std::vector<Name> parameters = parseLambdaParameters();
  expect(hasKeyword ? ":" : "->");
  const Expr *body = parseExpr();
  expect(")");
  return overElements(location, list, parameters, filters ? nullptr : body,
                      filters ? body : nullptr);
}

/// `FOR x IN list [IF condition]]`, after `[result`.
Expr *Grammar::parseComprehension(const Expr *result) {
  const SourceLocation location = take().location;
  const std::vector<Name> parameters = parseLambdaParameters();
  expect("in");
  const Expr *list = parseExpr();
  const Expr *condition = accept("if") ? parseExpr() : nullptr;
  expect("]");
  return overElements(location, list, parameters, result, condition);
}

} // namespace plait::frontend
