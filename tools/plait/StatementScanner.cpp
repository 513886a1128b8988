#include "StatementScanner.h"

#include <algorithm>
#include <cctype>

namespace plait::shell {

bool isNameByte(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) || c == '_' || byte >= 0x80;
}

std::string quotedName(std::string_view name) {
  std::string quoted = "\"";
  for (const char c : name)
    quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

/// The `$tag$` or `$$` that `text` starts with, if any.
static std::string_view dollarQuote(std::string_view text) {
  size_t end = 1;
  while (end < text.size() && isNameByte(text[end]))
    ++end;
  const bool isQuote = text[0] == '$' && text.substr(end).starts_with('$') &&
                       !std::isdigit(static_cast<unsigned char>(text[1]));
  return text.substr(0, isQuote ? end + 1 : 0);
}

void StatementScanner::scan(std::string_view lines) {
  while (!lines.empty())
    lines.remove_prefix(commentDepth > 0 ? scanComment(lines)
                        : closer.empty() ? scanCode(lines)
                                         : scanQuoted(lines));
}

size_t StatementScanner::scanCode(std::string_view rest) {
  if (rest.starts_with("--"))
    return std::min(rest.find('\n'), rest.size());
  if (rest.starts_with("/*"))
    return scanComment(rest);
  if (std::isspace(static_cast<unsigned char>(rest[0])))
    return 1;

  inStatement = rest[0] != ';';
  backslashEscapes = rest.starts_with("E'") || rest.starts_with("e'");
  if (backslashEscapes) {
    closer = "'";
    return 2;
  }
  closer =
      rest[0] == '\'' || rest[0] == '"' ? rest.substr(0, 1) : dollarQuote(rest);
  if (!closer.empty())
    return closer.size();

  size_t size = 1;
  if (isNameByte(rest[0]))
    while (size < rest.size() && (isNameByte(rest[size]) || rest[size] == '$'))
      ++size;
  return size;
}

size_t StatementScanner::scanQuoted(std::string_view rest) {
  if (backslashEscapes && rest.size() > 1 &&
      (rest[0] == '\\' || rest.starts_with("''")))
    return 2;
  if (!rest.starts_with(closer))
    return 1;
  const size_t size = closer.size();
  closer.clear();
  return size;
}

size_t StatementScanner::scanComment(std::string_view rest) {
  if (rest.starts_with("/*"))
    ++commentDepth;
  else if (rest.starts_with("*/"))
    --commentDepth;
  else
    return 1;
  return 2;
}

} // namespace plait::shell
