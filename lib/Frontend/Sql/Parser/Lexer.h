#pragma once

#include "plait/Support/Error.h"

namespace plait::frontend {

struct Token {
  enum Kind : uint8_t {
    /// A keyword or a name; `value` is in lower case.
    Word,
    QuotedName,
    String,
    Number,
    /// `value` holds the digits of `$1`, and is empty for `?`.
    Parameter,
    Symbol,
    /// A semicolon, or the end of the script.
    End,
  };

  Kind kind = End;
  /// For an opening parenthesis, how many tokens on it closes; else 0.
  uint32_t span = 0;
  SourceLocation location;
  /// As written.
  std::string_view text;
  /// Without quotes and escapes.
  std::string value;

  /// Whether this is the given keyword or symbol.
  bool is(std::string_view spelling) const {
    return (kind == Word || kind == Symbol) && value == spelling;
  }
};

/// Splits a script by PostgreSQL's lexical rules.
class Lexer {
public:
  explicit Lexer(std::string_view script);

  bool atEnd() const { return position == script.size(); }
  /// The tokens of the next statement. The last one is `End`.
  Expected<std::vector<Token>> nextStatement();

private:
  char peek(size_t ahead = 0) const {
    return position + ahead < script.size() ? script[position + ahead] : '\0';
  }
  bool lookingAt(std::string_view text) const {
    return script.substr(position).starts_with(text);
  }
  SourceLocation here() const {
    return {line, static_cast<uint32_t>(position - lineStart + 1)};
  }
  void advance(size_t count = 1);
  void fail(const std::string &message, SourceLocation location);

  void skipBlanksAndComments();
  void skipBlockComment();
  Token::Kind read(Token &token);
  Token::Kind readWord(Token &token);
  Token::Kind readDollar(Token &token);
  void readNumber(Token &token);
  void readSymbol(Token &token);
  void readString(Token &token, bool escapes);
  void readQuoted(Token &token, bool escapes);
  void readEscape(std::string &out);
  std::optional<uint32_t> readDigits(int base, size_t least, size_t most);

  std::string_view script;
  size_t position = 0;
  size_t lineStart = 0;
  uint32_t line = 1;
  std::optional<Error> error;
};

} // namespace plait::frontend
