#pragma once

#include "Lexer.h"

#include "plait/Frontend/Sql/Parser.h"

#include <algorithm>
#include <initializer_list>

namespace plait::frontend {

/// A place in a statement's tokens. The first failure is kept and moves the
/// cursor to the end, where every rule of the grammar soon returns: no rule
/// needs to check whether another has failed.
class TokenCursor {
public:
  using Words = std::initializer_list<std::string_view>;

  explicit TokenCursor(std::vector<Token> tokens) : tokens(std::move(tokens)) {}

  const std::optional<Error> &failure() const { return error; }

protected:
  /// Counts one level of a recursive rule for as long as it lives.
  class Level {
  public:
    explicit Level(unsigned &depth) : depth(++depth) {}
    Level(const Level &) = delete;
    ~Level() { --depth; }

  private:
    unsigned &depth;
  };
  [[nodiscard]] Level descend(unsigned &depth, unsigned limit,
                              std::string_view what);

  const Token &peek(size_t ahead = 0) const {
    return tokens[std::min(position + ahead, tokens.size() - 1)];
  }
  const Token &previous() const { return tokens[position - 1]; }
  const Token &take();
  bool at(std::string_view spelling) const { return peek().is(spelling); }
  bool atAny(Words spellings, size_t ahead = 0) const;
  bool atName(size_t ahead = 0) const;

  /// Takes the keywords or symbols of `phrase`, which blanks separate, if they
  /// all come next.
  bool accept(std::string_view phrase);
  void expect(std::string_view phrase);
  /// Takes a comma, unless the list ends here; it may end after one.
  bool continuesList();

  /// `what` is for the error: `a table name`.
  Name parseName(std::string_view what);
  /// As `parseName`, where even a reserved word can only be a name.
  Name parseLabel(std::string_view what);
  /// `(a, b)`.
  std::vector<Name> parseColumnNames();
  int parseInteger(std::string_view what, int least, int most);

  void fail(const std::string &message, SourceLocation location);
  void failExpecting(std::string_view what);
  /// Says that the first of `phrases` to come next is not implemented.
  void refuse(Words phrases, std::string_view prefix = "");
  /// The same of `features`, if `token` comes next.
  void refuseAt(std::string_view token, std::string_view features);

private:
  std::vector<Token> tokens;
  size_t position = 0;
  std::optional<Error> error;
};

} // namespace plait::frontend
