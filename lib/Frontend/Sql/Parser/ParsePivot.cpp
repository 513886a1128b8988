#include "Grammar.h"

#include "plait/Frontend/Sql/Limits.h"

namespace plait::frontend {

using ast::Pivot;
using ast::Unpivot;

/// `[AS] name` or `[AS] 'name'`; empty if there is neither.
std::string Grammar::parseHeading() {
  const bool announced = accept("as");
  if (peek().kind == Token::String)
    return take().value;
  return announced || atName() ? parseLabel("a name").text : "";
}

/// `(value [AS name], ...)`.
std::vector<Pivot::Item> Grammar::parsePivotValues() {
  if (atQueryInParentheses())
    fail("a subquery for the values of PIVOT is not implemented",
         peek().location);
  expect("(");
  std::vector<Pivot::Item> values = parsePivotItems();
  expect(")");
  return values;
}

std::vector<Pivot::Item> Grammar::parsePivotItems() {
  std::vector<Pivot::Item> items;
  do
    items.push_back({parseExpr(), parseHeading()});
  while (continuesList());
  return items;
}

Pivot::Key Grammar::parsePivotKey() {
  Pivot::Key key{parseExpr(Precedence::Membership)};
  if (accept("in"))
    key.values = parsePivotValues();
  return key;
}

Pivot Grammar::parsePivot() {
  Pivot pivot{parseTableRef()};
  if (accept("on")) {
    do
      pivot.keys.push_back(parsePivotKey());
    while (continuesList());
  }
  if (accept("using"))
    pivot.cells = parsePivotItems();
  else
    pivot.cells = {
        {make(pivot.table.location, ast::Call{.name = "count", .star = true})}};
  if (accept("group by"))
    pivot.groups = parseExprs();
  return pivot;
}

Pivot Grammar::parseStandardPivot(ast::TableRef table) {
  Pivot pivot{std::move(table)};
  expect("(");
  pivot.cells = parsePivotItems();
  expect("for");
  do
    pivot.keys.push_back(parsePivotKey());
  while (atName());
  if (accept("group by"))
    pivot.groups = parseExprs();
  expect(")");
  return pivot;
}

std::vector<Unpivot::Item> Grammar::parseUnpivotItems() {
  std::vector<Unpivot::Item> items;
  do {
    Unpivot::Item &item = items.emplace_back();
    if (accept("columns (")) {
      if (!at("*"))
        fail("of COLUMNS, only COLUMNS(* ...) is implemented", peek().location);
      item.star = parseStar();
      expect(")");
    } else if (at("*")) {
      item.star = parseStar();
    } else {
      const Expr *expr = parseExpr();
      item.values =
          expr->is(ast::Form::Row) ? expr->operands : ast::Exprs{expr};
      item.heading = parseHeading();
    }
  } while (continuesList());
  return items;
}

Unpivot Grammar::parseUnpivot() {
  Unpivot unpivot{parseTableRef()};
  expect("on");
  unpivot.items = parseUnpivotItems();
  if (!accept("into"))
    return unpivot;
  expect("name");
  unpivot.nameColumn = parseName("a column name").text;
  if (!accept("values"))
    expect("value");
  unpivot.valueColumns.clear();
  do
    unpivot.valueColumns.push_back(parseName("a column name").text);
  while (continuesList());
  return unpivot;
}

Unpivot Grammar::parseStandardUnpivot(ast::TableRef table) {
  Unpivot unpivot{.table = std::move(table), .valueColumns = {}};
  unpivot.keepsNulls = !accept("exclude nulls") && accept("include nulls");
  expect("(");
  for (const Name &name :
       at("(") ? parseColumnNames() : std::vector{parseName("a column name")})
    unpivot.valueColumns.push_back(name.text);
  expect("for");
  unpivot.nameColumn = parseName("a column name").text;
  expect("in (");
  unpivot.items = parseUnpivotItems();
  expect(") )");
  return unpivot;
}

bool Grammar::atPivotClause() const {
  return atAny({"pivot", "unpivot"}) &&
         (peek(1).is("(") || peek(2).is("nulls"));
}

/// A table's alias, then any PIVOT and UNPIVOT clauses with theirs.
void Grammar::parseAliasAndPivots(ast::TableRef &table) {
  for (unsigned count = 0; !failure(); ++count) {
    if (!atPivotClause())
      table.alias = parseAlias();
    if (!atPivotClause())
      return;
    const SourceLocation location = peek().location;
    if (count >= kMaxQueryDepth)
      fail("queries may nest at most " + std::to_string(kMaxQueryDepth) +
               " deep",
           location);
    const ast::Query *query =
        take().is("pivot") ? makeQuery(location, parseStandardPivot(table))
                           : makeQuery(location, parseStandardUnpivot(table));
    table = {query, location};
  }
}

} // namespace plait::frontend
