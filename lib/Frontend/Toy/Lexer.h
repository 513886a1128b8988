#pragma once

#include "plait/Support/Error.h"

#include <string_view>

namespace plait::toy {

struct Token {
  enum class Kind : uint8_t { End, Name, Keyword, Number, Symbol };

  Kind kind = Kind::End;
  /// Points into the source.
  std::string_view text;
  SourceLocation at;
  double number = 0;
};

/// The last token is `End`.
Expected<std::vector<Token>> tokenize(std::string_view source);

} // namespace plait::toy
