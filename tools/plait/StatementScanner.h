#pragma once

#include <string>
#include <string_view>

namespace plait::shell {

/// Follows SQL line by line, just far enough to tell where statements end.
class StatementScanner {
public:
  /// Takes the next whole lines.
  void scan(std::string_view lines);

  /// Whether no statement, string or comment is open.
  bool isBetweenStatements() const {
    return !inStatement && closer.empty() && commentDepth == 0;
  }

private:
  /// Each returns how many bytes of `rest` it has dealt with.
  size_t scanCode(std::string_view rest);
  size_t scanQuoted(std::string_view rest);
  size_t scanComment(std::string_view rest);

  bool inStatement = false;
  /// What ends the open string or quoted name.
  std::string closer;
  bool backslashEscapes = false;
  size_t commentDepth = 0;
};

} // namespace plait::shell
