#include "Grammar.h"

#include "plait/Frontend/Sql/Limits.h"

namespace plait::frontend {

using ast::Query;

bool Grammar::atQuery(size_t ahead) const {
  if (peek(ahead).is("values"))
    return peek(ahead + 1).is("(");
  if (atAny({"pivot", "unpivot", "summarize"}, ahead) &&
      peek(ahead + 1).is("("))
    return true;
  if (atAny({"describe", "pivot", "unpivot", "summarize"}, ahead))
    return atName(ahead + 1) || peek(ahead + 1).kind == Token::String ||
           atAny({"select", "from", "with"}, ahead + 1);
  return atAny({"select", "with", "from", "table"}, ahead) ||
         (peek(ahead).is("show") && peek(ahead + 1).is("tables"));
}

/// Tells `((SELECT 1) UNION SELECT 2)` from `((SELECT 1) + 2)` by what follows
/// each inner parenthesis.
bool Grammar::atQueryInParentheses() const {
  if (!at("("))
    return false;
  size_t ahead = 1;
  for (; peek(ahead).is("(") && ahead < kMaxExpressionDepth; ++ahead)
    if (!atAny({")", "union", "intersect", "except", "order", "limit", "offset",
                "fetch"},
               ahead + peek(ahead).span + 1))
      return false;
  return atQuery(ahead);
}

Query *Grammar::makeQuery(SourceLocation location, Query::Body body) {
  return &statement.queries.emplace_back(Query{std::move(body), location});
}

Query *Grammar::parseQuery() {
  const Level level = descend(queryDepth, kMaxQueryDepth, "queries");
  const bool recursive = accept("with recursive");
  std::vector<ast::Cte> with;
  if (recursive || accept("with"))
    with = parseCtes();
  Query *query = parseSetOperation(/*intersections=*/false);

  // A query in parentheses may have clauses of its own.
  const bool takesClauses =
      !with.empty() || atAny({"order", "limit", "offset", "fetch"});
  const bool hasClauses = !query->with.empty() || !query->orderBy.empty() ||
                          query->limit || query->offset;
  if (takesClauses && hasClauses)
    query = makeQuery(query->location, query);
  if (!with.empty()) {
    query->with = std::move(with);
    query->recursive = recursive;
  }
  if (accept("order"))
    query->orderBy = parseOrderBy();
  parseLimits(*query);
  refuse({"for update", "for share"});
  return query;
}

Query *Grammar::parseQueryInParentheses() {
  expect("(");
  Query *query = parseQuery();
  expect(")");
  return query;
}

std::vector<ast::Cte> Grammar::parseCtes() {
  std::vector<ast::Cte> ctes;
  do {
    ast::Cte &cte = ctes.emplace_back();
    cte.alias.name = parseName("a name for the query");
    if (at("("))
      cte.alias.columns = parseColumnNames();
    expect("as");
    // These are hints, which do not change the answer.
    if (!accept("materialized"))
      accept("not materialized");
    cte.query = parseQueryInParentheses();
  } while (accept(",") && !at("select"));
  refuse({"insert", "update", "delete"}, "WITH before ");
  return ctes;
}

/// INTERSECT binds tighter than UNION and EXCEPT.
Query *Grammar::parseSetOperation(bool intersections) {
  const auto parseOperand = [&] {
    return intersections ? parseQueryTerm() : parseSetOperation(true);
  };
  Query *first = parseOperand();
  ast::SetOperation operation{first};
  while (intersections ? at("intersect") : atAny({"union", "except"})) {
    ast::SetOperation::Step step{.location = peek().location};
    if (!accept("union"))
      step.kind = take().is("except") ? ast::SetOperation::Except
                                      : ast::SetOperation::Intersect;
    step.all = accept("all");
    if (!step.all)
      accept("distinct");
    refuse({"by name"});
    step.operand = parseOperand();
    operation.steps.push_back(step);
  }
  return operation.steps.empty()
             ? first
             : makeQuery(first->location, std::move(operation));
}

Query *Grammar::parseQueryTerm() {
  const SourceLocation location = peek().location;
  if (at("("))
    return parseQueryInParentheses();
  if (accept("values"))
    return makeQuery(location, parseValues());
  if (accept("table")) {
    const ast::SelectItem all{.star = {.table = {.location = location}}};
    return makeQuery(
        location, ast::Select{.items = {all}, .from = {{parseTableSource()}}});
  }
  if (accept("describe"))
    return makeQuery(location,
                     ast::Describe{atQuery()
                                       ? ast::TableRef{parseQuery(), location}
                                       : parseTableSource()});
  if (accept("summarize"))
    return makeQuery(location,
                     ast::Summarize{atQuery()
                                        ? ast::TableRef{parseQuery(), location}
                                        : parseTableSource()});
  if (accept("pivot"))
    return makeQuery(location, parsePivot());
  if (accept("unpivot"))
    return makeQuery(location, parseUnpivot());
  if (accept("show tables"))
    return makeQuery(location, ast::ShowTables{});
  if (at("show"))
    fail("of SHOW, only SHOW TABLES is implemented", location);
  if (!atAny({"select", "from"}))
    failExpecting("a query");
  return makeQuery(location, parseSelect());
}

std::vector<ast::OrderItem> Grammar::parseOrderBy() {
  expect("by");
  std::vector<ast::OrderItem> items;
  const bool all = accept("all");
  do {
    ast::OrderItem item{all ? nullptr : parseExpr()};
    refuse({"using"}, "ORDER BY with ");
    item.descending = !accept("asc") && accept("desc");
    item.nullsFirst = item.descending;
    if (accept("nulls")) {
      item.nullsFirst = accept("first");
      if (!item.nullsFirst && !accept("last"))
        failExpecting("FIRST or LAST");
    }
    items.push_back(item);
  } while (!all && continuesList());
  return items;
}

void Grammar::parseLimits(Query &query) {
  const auto acceptRows = [&] { return accept("row") || accept("rows"); };
  while (true) {
    const SourceLocation location = peek().location;
    if (!query.offset && accept("offset")) {
      query.offset = parseExpr();
      acceptRows();
    } else if (!query.limit && accept("limit")) {
      query.limit =
          accept("all") ? make(location, ast::Literal{}) : parseExpr();
    } else if (!query.limit && accept("fetch")) {
      if (!accept("first") && !accept("next"))
        failExpecting("FIRST or NEXT");
      query.limit = atAny({"row", "rows"}) ? make(location, ast::Literal{1})
                                           : parseExpr();
      if (!acceptRows())
        failExpecting("ROWS");
      refuse({"with ties"});
      expect("only");
    } else {
      return;
    }
  }
}

ast::Values Grammar::parseValues() {
  ast::Values values;
  do {
    const SourceLocation location = peek().location;
    values.rows.push_back(
        make(location, ast::Form::Row, parseExprsInParentheses()));
  } while (continuesList());
  return values;
}

} // namespace plait::frontend
