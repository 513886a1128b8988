#include "Grammar.h"

namespace plait::frontend {

using ast::Frame;

/// `IGNORE NULLS` may stand on either side of a call's closing parenthesis.
void Grammar::parseNullTreatment(ast::Call &call) {
  if (accept("ignore nulls"))
    call.ignoreNulls = true;
  else
    accept("respect nulls");
}

/// What may follow the arguments.
void Grammar::parseCallClauses(ast::Call &call) {
  const SourceLocation location = peek().location;
  if (accept("within group")) {
    if (!call.order.empty() || call.distinct)
      fail("WITHIN GROUP allows no DISTINCT and no second ORDER BY", location);
    expect("(");
    expect("order");
    call.order = parseOrderKeys();
    call.withinGroup = true;
    expect(")");
  }
  if (accept("filter (")) {
    accept("where");
    call.filter = parseExpr();
    expect(")");
  }
  parseNullTreatment(call);
  if (call.ignoreNulls && at("over") &&
      (call.name == "first" || call.name == "last"))
    call.name += "_value";
  if (accept("over"))
    call.over = &statement.windows.emplace_back(
        at("(") ? parseWindow()
                : ast::Window{.base = parseName("a window"), .isBase = true});
}

/// The ORDER BY of a call or of a window, after its first word.
std::vector<ast::OrderItem> Grammar::parseOrderKeys() {
  if (peek(1).is("all"))
    fail("only a query can ORDER BY ALL", peek(1).location);
  return parseOrderBy();
}

ast::Window Grammar::parseWindow() {
  ast::Window window;
  expect("(");
  const TokenCursor::Words units = {"rows", "range", "groups"};
  if (atName() && !at("partition") && !atAny(units))
    window.base = parseName("a window");
  if (accept("partition by"))
    window.partition = parseExprs();
  if (accept("order"))
    window.order = parseOrderKeys();
  if (atAny(units))
    window.frame = parseFrame();
  expect(")");
  return window;
}

Frame Grammar::parseFrame() {
  Frame frame{.location = peek().location};
  if (!accept("range"))
    frame.unit = take().is("rows") ? Frame::Rows : Frame::Groups;
  const bool between = accept("between");
  frame.start = parseFrameBound();
  if (between) {
    expect("and");
    frame.end = parseFrameBound();
  }
  if (frame.start.side == Frame::After && !frame.start.offset)
    fail("a frame cannot start at UNBOUNDED FOLLOWING", frame.location);
  if (frame.end.side == Frame::Before && !frame.end.offset)
    fail("a frame cannot end at UNBOUNDED PRECEDING", frame.location);
  if (frame.start.side > frame.end.side)
    fail("a frame cannot end before it starts", frame.location);
  accept("exclude no others");
  refuse({"exclude current row", "exclude group", "exclude ties"});
  return frame;
}

Frame::Bound Grammar::parseFrameBound() {
  if (accept("current row"))
    return {Frame::Current};
  const Expr *offset = accept("unbounded") ? nullptr : parseExpr();
  if (!atAny({"preceding", "following"}))
    failExpecting("PRECEDING or FOLLOWING");
  return {take().is("preceding") ? Frame::Before : Frame::After, offset};
}

void Grammar::parseWindowClause(ast::Select &select) {
  if (!accept("window"))
    return;
  do {
    Name name = parseName("a name for the window");
    expect("as");
    select.windows.emplace_back(std::move(name), parseWindow());
  } while (continuesList());
}

/// `[method] (size)`, or `size [(method)]`.
ast::Sample Grammar::parseSample() {
  ast::Sample sample;
  const auto parseMethod = [&] {
    if (!atAny({"bernoulli", "system", "reservoir"}))
      failExpecting("BERNOULLI, SYSTEM or RESERVOIR");
    sample.percent |= !take().is("reservoir");
  };
  if (atName())
    parseMethod();
  const bool enclosed = accept("(");
  sample.size = enclosed && !peek(1).is("%") ? parseExpr() : parsePrimary();
  const SourceLocation unit = peek().location;
  const bool rows = accept("rows");
  sample.percent |= !rows && (accept("%") || accept("percent"));
  if (enclosed || accept("(")) {
    if (!enclosed)
      parseMethod();
    refuseAt(",", "seeds for sampling");
    expect(")");
  }
  refuseAt("repeatable", "seeds for sampling");
  if (rows && sample.percent)
    fail("BERNOULLI and SYSTEM take a percentage, not a count of rows", unit);
  return sample;
}

} // namespace plait::frontend
