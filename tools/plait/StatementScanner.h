#pragma once

#include <string>
#include <string_view>

namespace plait::shell {

/// Whether `c` may be part of a name without quotes.
bool isNameByte(char c);
std::string quotedName(std::string_view name);

/// Follows SQL line by line, just far enough to tell where statements end.
class StatementScanner {
public:
  /// Takes the next whole lines.
  void scan(std::string_view lines);

  /// Whether no statement, string or comment is open.
  bool isBetweenStatements() const {
    return !inStatement && closer.empty() && commentDepth == 0;
  }

  /// What would end the open string or quoted name; empty if there is none.
  std::string_view openQuote() const { return closer; }

private:
  /// Each returns how many bytes of `rest` it has dealt with.
  size_t scanCode(std::string_view rest);
  size_t scanQuoted(std::string_view rest);
  size_t scanComment(std::string_view rest);

  bool inStatement = false;
  std::string closer;
  bool backslashEscapes = false;
  size_t commentDepth = 0;
};

} // namespace plait::shell
