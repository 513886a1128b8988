#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace plait::shell {

class Session;

/// What Tab may make of the word before the cursor.
struct Completion {
  /// The word is a file's name, which the line editor completes by itself.
  bool isPath = false;
  /// The end of the text, which a choice replaces.
  std::string_view word;
  std::vector<std::string> choices;
};

/// `typed` is the statement or the command so far.
Completion complete(Session &session, std::string_view typed);

} // namespace plait::shell
