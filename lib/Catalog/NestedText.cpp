#include "NestedCast.h"
#include "plait/Support/TextScanner.h"

namespace plait::functions {
namespace {

/// Reads what `spell` writes, and PostgreSQL's `{1,"a b"}`.
class Splitter {
public:
  Splitter(LogicalType type, Text text) : type(type), whole(text), in(text) {}

  std::vector<Piece> split() {
    in.blanks();
    const char closer = open();
    const bool keyed = !type.isSequence() && closer == '}';
    std::vector<Piece> pieces;
    in.blanks();
    for (bool more = !in.accept(closer); more;) {
      if (!type.isSequence())
        pieces.push_back(keyed ? readKey() : "");
      pieces.push_back(readPiece({',', closer}));
      more = in.accept(',');
      require(more || in.accept(closer));
    }
    in.blanks();
    require(in.atEnd());
    return pieces;
  }

private:
  void require(bool condition) const {
    if (!condition)
      throw Error(quote(whole) + " is not a valid " + type.str());
  }

  /// Gives the closing bracket.
  char open() {
    if (type.isSequence() && in.accept('['))
      return ']';
    if (type.id == TypeId::Struct && in.accept('('))
      return ')';
    require(in.accept('{'));
    return '}';
  }

  Piece readKey() {
    const char separator = type.id == TypeId::Map ? '=' : ':';
    Piece key = readPiece({separator, '}'});
    require(in.accept(separator) && (key || type.id == TypeId::Map));
    return key;
  }

  char take() {
    require(!in.atEnd());
    const char next = in.peek();
    in.accept(next);
    return next;
  }

  std::string readQuoted() {
    const char quote = take();
    std::string text;
    while (!in.accept(quote)) {
      in.accept('\\');
      text += take();
    }
    return text;
  }

  bool atQuote() const { return in.peek() == '\'' || in.peek() == '"'; }

  Piece readPiece(std::array<char, 2> ends) {
    in.blanks();
    if (atQuote()) {
      std::string text = readQuoted();
      in.blanks();
      return text;
    }
    const Text start = in.rest();
    for (size_t depth = 0;
         depth > 0 || (in.peek() != ends[0] && in.peek() != ends[1]);) {
      if (depth > 0 && atQuote()) {
        readQuoted();
      } else if (const char next = take();
                 Text("[{(").find(next) != Text::npos) {
        ++depth;
      } else if (Text("]})").find(next) != Text::npos) {
        require(depth-- > 0);
      }
    }
    Text bare = start.substr(0, start.size() - in.rest().size());
    while (!bare.empty() && isAsciiBlank(bare.back()))
      bare.remove_suffix(1);
    require(!bare.empty());
    return equalsIgnoringAsciiCase(bare, "null") ? Piece() : Piece(bare);
  }

  LogicalType type;
  Text whole;
  TextScanner in;
};

} // namespace

std::vector<Piece> splitNestedText(LogicalType type, Text text) {
  return Splitter(type, text).split();
}

} // namespace plait::functions
