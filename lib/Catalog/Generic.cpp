#include "plait/Catalog/Generic.h"

#include "plait/Catalog/CommonType.h"
#include "plait/Support/Text.h"
#include "plait/Support/TextScanner.h"

#include <map>

namespace plait {
namespace {

using Text = std::string_view;

/// Splits at `separator`, but not within parentheses.
std::vector<Text> split(Text text, Text separator) {
  std::vector<Text> parts;
  int depth = 0;
  size_t start = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    depth += (text[at] == '(' ? 1 : 0) - (text[at] == ')' ? 1 : 0);
    if (depth == 0 && text.substr(at).starts_with(separator))
      parts.push_back(
          text.substr(start, at - std::exchange(start, at + separator.size())));
  }
  if (!text.empty())
    parts.push_back(text.substr(start));
  return parts;
}

/// The list in the parentheses that end `text`.
std::vector<Text> listIn(Text text) {
  text.remove_suffix(1);
  return split(text.substr(text.find('(') + 1), ", ");
}

Text elementOf(Text pattern) { return pattern.substr(0, pattern.size() - 2); }

LogicalType typeNamed(Text name) { return *typeWithMnemonic(foldCase(name)); }

bool passesAs(LogicalType type, LogicalType parameter) {
  if (parameter.id == TypeId::Json)
    return commonType(type, TypeId::Text).has_value();
  return commonType(type, parameter) == parameter ||
         (type.isIntegral() && parameter.id == TypeId::BigInt);
}

/// Fits arguments to one form of a `Generic::usage`.
class Matcher {
public:
  std::optional<Signature> match(Text form, std::span<const Argument> given) {
    const std::vector<Text> sides = split(form, " → ");
    std::vector<Text> patterns = listIn(sides[0]);
    if (!patterns.empty() && patterns.back().ends_with("...")) {
      const Text repeated = split(patterns.back(), "...").front();
      patterns.pop_back();
      patterns.resize(std::max(patterns.size(), given.size()), repeated);
    }
    if (patterns.size() != given.size())
      return std::nullopt;
    for (size_t i = 0; i < given.size(); ++i)
      if (!bind(patterns[i], given[i].type))
        return std::nullopt;
    Signature signature{.result = typeOf(sides[1])};
    for (size_t i = 0; i < given.size(); ++i)
      signature.parameters.push_back(
          patterns[i] == "ANY" ? given[i].type : typeOf(patterns[i]));
    return signature;
  }

private:
  bool bind(Text pattern, LogicalType type) {
    if (pattern == "ANY" || type.id == TypeId::Null)
      return true;
    if (pattern.ends_with("[]"))
      return type.isSequence() && bind(elementOf(pattern), type.element());
    if (pattern.ends_with(')')) {
      const bool isMap = pattern.starts_with("MAP");
      if (type.id != (isMap ? TypeId::Map : TypeId::Struct))
        return false;
      return std::ranges::equal(listIn(pattern),
                                (isMap ? type.element() : type).members(),
                                [&](Text inner, const Member &member) {
                                  return bind(inner, member.type);
                                });
    }
    if (pattern.size() > 1)
      return passesAs(type, typeNamed(pattern));
    const std::optional<LogicalType> both =
        commonType(variables[pattern], type);
    variables[pattern] = both.value_or(type);
    return both.has_value();
  }

  LogicalType typeOf(Text pattern) {
    if (pattern.ends_with("[]"))
      return LogicalType::list(typeOf(elementOf(pattern)));
    if (!pattern.ends_with(')'))
      return pattern.size() > 1 ? typeNamed(pattern) : variables[pattern];
    const std::vector<Text> pair = listIn(pattern);
    const LogicalType map = LogicalType::map(typeOf(pair[0]), typeOf(pair[1]));
    if (pattern.starts_with("MAP"))
      return map;
    return pattern.starts_with("ENTRY")
               ? map.element()
               : LogicalType::structOf(
                     {{"", typeOf(pair[0])}, {"", typeOf(pair[1])}});
  }

  std::map<Text, LogicalType> variables;
};

bool needsNoWork(LogicalType parameter, const Argument &argument) {
  return parameter == argument.type ||
         (argument.type.id == TypeId::Array &&
          parameter == LogicalType::list(argument.type.element()));
}

/// The form that the arguments have already, or else the first that they fit.
Expected<Signature> matchUsage(Text usage,
                               std::span<const Argument> arguments) {
  std::optional<Signature> first;
  for (const Text form : split(usage, " or ")) {
    std::optional<Signature> found = Matcher().match(form, arguments);
    if (found && std::ranges::equal(found->parameters, arguments, needsNoWork))
      return std::move(*found);
    if (!first)
      first = std::move(found);
  }
  if (!first)
    return Error("");
  return std::move(*first);
}

} // namespace

Expected<Signature>
Generic::resolve(std::span<const Argument> arguments) const {
  Expected<Signature> signature =
      resolver ? resolver(arguments) : matchUsage(usage, arguments);
  if (signature)
    if (const std::optional<std::string> excess = signature->result.excess())
      return Error(*excess);
  return signature;
}

} // namespace plait
