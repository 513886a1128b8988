#include "Grammar.h"

namespace plait::frontend {

bool Grammar::atCreateFunction() const {
  size_t ahead = peek(1).is("or") && peek(2).is("replace") ? 3 : 1;
  ahead += atAny({"temp", "temporary"}, ahead) ? 1 : 0;
  return at("create") && peek(ahead).is("function");
}

CreateFunction Grammar::parseCreateFunction() {
  CreateFunction create;
  expect("create");
  if (accept("or replace"))
    create.onConflict = OnConflict::Replace;
  if (!accept("temporary"))
    accept("temp");
  expect("function");
  if (create.onConflict == OnConflict::Fail && accept("if not exists"))
    create.onConflict = OnConflict::Skip;
  create.name = parseName("a function name");
  refuseAt("(", "functions written in SQL");
  create.isPath = accept("from");
  if (!create.isPath) {
    if (!accept("language"))
      failExpecting("FROM or LANGUAGE");
    expect("toy");
    expect("as");
  }
  if (peek().kind != Token::String)
    failExpecting(create.isPath ? "a path in single quotes"
                                : "the function's text, between $$ and $$");
  create.source.location = peek().location;
  create.source.text = take().value;
  return create;
}

DropFunction Grammar::parseDropFunction() {
  DropFunction drop{.ifExists = accept("if exists")};
  do
    drop.names.push_back(parseName("a function name"));
  while (accept(","));
  return drop;
}

Load Grammar::parseLoad() {
  if (peek().kind != Token::String)
    failExpecting("a plugin's path in single quotes");
  const SourceLocation location = peek().location;
  return {{take().value, location}};
}

/// Any may be spread, and the last may be named.
ast::Exprs Grammar::parseArgumentList(ast::Call &call) {
  ast::Exprs arguments;
  do {
    const SourceLocation start = peek().location;
    if (peek(1).is("=>") || peek(1).is(":=")) {
      call.names[arguments.size()] = parseLabel("a parameter's name");
      take();
    } else if (!call.names.empty()) {
      fail("an argument without a name cannot follow one with a name", start);
    } else if (at("*") || (atName() && peek(1).is(".") && peek(2).is("*"))) {
      call.spreads[arguments.size()] = parseStar();
      arguments.push_back(make(start, ast::Literal{}));
      continue;
    }
    arguments.push_back(parseExpr());
  } while (continuesList());
  return arguments;
}

} // namespace plait::frontend
