#include "Grammar.h"

#include "plait/Support/Text.h"

// The syntax of lists, structs and maps. Most of it stands for a call.

namespace plait::frontend {

using ast::Expr;
using ast::Literal;

bool ast::givesRows(std::string_view function) {
  constexpr std::string_view kFunctions[] = {
      "generate_series",          "generate_subscripts", "json_array_elements",
      "json_array_elements_text", "json_object_keys",    "range",
      "regexp_split_to_table",    "string_to_table",     "unnest"};
  return std::ranges::binary_search(kFunctions, function);
}

/// Null if no list, struct or map starts here.
Expr *Grammar::parseNestedLiteral() {
  const SourceLocation location = peek().location;
  if (accept("[") || accept("array [")) {
    ast::Exprs elements = at("]") ? ast::Exprs() : parseExprs();
    if (elements.size() == 1 && at("for"))
      return parseComprehension(elements[0]);
    expect("]");
    return make(location, ast::Call{"list_value"}, std::move(elements));
  }
  if (accept("map {"))
    return parseMap(location);
  if (accept("{"))
    return parseFields(location, ":", "}");
  if (accept("struct_pack ("))
    return parseFields(location, ":=", ")");
  return parseCallWithLambda();
}

Expr *Grammar::parseMap(SourceLocation location) {
  Expr *keys = make(location, ast::Call{"list_value"});
  Expr *values = make(location, ast::Call{"list_value"});
  for (bool more = !at("}"); more; more = continuesList()) {
    keys->operands.push_back(parseExpr());
    expect(":");
    values->operands.push_back(parseExpr());
  }
  expect("}");
  return make(location, ast::Call{"map"}, {keys, values});
}

Name Grammar::parseFieldName(std::set<std::string> &taken) {
  const SourceLocation location = peek().location;
  Name name = peek().kind == Token::String ? Name{take().value, location}
                                           : parseLabel("a field's name");
  if (name.text.empty())
    fail("a field's name cannot be empty", location);
  if (!taken.insert(foldCase(name.text)).second)
    fail("the field \"" + printable(name.text) + "\" comes twice", location);
  return name;
}

Expr *Grammar::parseFields(SourceLocation location, std::string_view separator,
                           std::string_view closer) {
  ast::Struct node;
  ast::Exprs values;
  std::set<std::string> taken;
  do {
    node.names.push_back(parseFieldName(taken).text);
    if (!accept("=>"))
      expect(separator);
    values.push_back(parseExpr());
  } while (continuesList());
  expect(closer);
  return make(location, std::move(node), std::move(values));
}

/// `.field`, `[index]` or `[first:last]`.
Expr *Grammar::parseAccess(const Expr *subject) {
  const SourceLocation location = peek().location;
  if (accept(".")) {
    const Name field = parseLabel("a field's name");
    return make(location, ast::Operator{"."},
                {subject, make(field.location, Literal{field.text})});
  }
  expect("[");
  const Expr *first = at(":") ? make(location, Literal{1}) : parseExpr();
  Expr *access = make(location, ast::Operator{"[]"}, {subject, first});
  if (accept(":")) {
    access->node = ast::Operator{"[:]"};
    access->operands.push_back(at("]") ? make(location, Literal{-1})
                                       : parseExpr());
  }
  expect("]");
  return access;
}

/// `left op ANY (list)`, or with ALL, from the parenthesis on.
Expr *Grammar::parseComparisonWithList(const Expr *left,
                                       ast::Comparison comparison, bool all) {
  // In the order of `ast::Comparison`: the signs for which each holds, and
  // those for which it does not.
  constexpr const char *kSigns[][2] = {{"=", "<>"}, {"<>", "="}, {"<", ">="},
                                       {"<=", ">"}, {">", "<="}, {">=", "<"}};
  const SourceLocation location = previous().location;
  expect("(");
  const Expr *list = parseExpr();
  expect(")");
  const Literal signs{kSigns[static_cast<size_t>(comparison)][all ? 1 : 0]};
  return negateIf(all, make(location, ast::Operator{"any"},
                            {left, list, make(location, signs)}));
}

/// Nothing unless a STRUCT or a MAP comes next.
std::optional<LogicalType> Grammar::parseNestedType() {
  if (!atAny({"struct", "map"}))
    return std::nullopt;
  const Level level = descend(typeDepth, LogicalType::kMaxNesting, "types");
  const bool isMap = take().is("map");
  std::vector<Member> members;
  std::set<std::string> taken;
  expect("(");
  do {
    std::string name = isMap ? "" : parseFieldName(taken).text;
    members.push_back({std::move(name), parseType().type});
  } while (continuesList());
  if (isMap && members.size() != 2)
    fail("a MAP has the type of its keys and that of its values",
         peek().location);
  expect(")");
  return isMap ? LogicalType::map(members.front().type, members.back().type)
               : LogicalType::structOf(std::move(members));
}

/// Any `[]` and `[length]` after a type.
ast::TypeName Grammar::parseDimensions(ast::TypeName name) {
  if (accept("array") && !at("["))
    name = {LogicalType::list(name.type)};
  while (!name.type.excess() && accept("[")) {
    name = {at("]") ? LogicalType::list(name.type)
                    : LogicalType::array(name.type,
                                         parseInteger("a length", 1, 1 << 24))};
    expect("]");
  }
  if (const std::optional<std::string> excess = name.type.excess())
    fail(*excess, previous().location);
  return name;
}

} // namespace plait::frontend
