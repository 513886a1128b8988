#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

namespace plait {

constexpr bool isAsciiDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isAsciiBlank(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}
constexpr char toAsciiLower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}
constexpr bool isAsciiLetter(char c) {
  return toAsciiLower(c) >= 'a' && toAsciiLower(c) <= 'z';
}

constexpr bool equalsIgnoringAsciiCase(std::string_view a, std::string_view b) {
  return a.size() == b.size() &&
         std::equal(a.begin(), a.end(), b.begin(), [](char x, char y) {
           return toAsciiLower(x) == toAsciiLower(y);
         });
}

/// Reads the pieces of a literal from left to right. A method that does not
/// find its piece consumes nothing.
class TextScanner {
public:
  explicit TextScanner(std::string_view text) : text(text) {}

  bool atEnd() const { return text.empty(); }
  std::string_view rest() const { return text; }
  /// The next byte, or 0 at the end.
  char peek() const { return text.empty() ? '\0' : text.front(); }

  bool accept(char wanted) {
    if (text.empty() || text.front() != wanted)
      return false;
    text.remove_prefix(1);
    return true;
  }

  /// Without regard to case.
  bool acceptWord(std::string_view word) {
    if (!equalsIgnoringAsciiCase(text.substr(0, word.size()), word))
      return false;
    text.remove_prefix(word.size());
    return true;
  }

  /// Consumes a sign if there is one, and gives -1 or 1.
  int sign() {
    if (accept('-'))
      return -1;
    accept('+');
    return 1;
  }

  std::string_view blanks() { return takeWhile<isAsciiBlank>(SIZE_MAX); }
  std::string_view letters() { return takeWhile<isAsciiLetter>(SIZE_MAX); }
  std::string_view digits(size_t most = SIZE_MAX) {
    return takeWhile<isAsciiDigit>(most);
  }

  /// A number of `fewest` to `most` digits, the latter at most 18.
  std::optional<int64_t> number(size_t fewest, size_t most) {
    int64_t value = 0;
    size_t size = 0;
    for (; size < most && size < text.size() && isAsciiDigit(text[size]);
         ++size)
      value = value * 10 + (text[size] - '0');
    if (size < fewest)
      return std::nullopt;
    text.remove_prefix(size);
    return value;
  }

  /// The digits after a decimal point, in units of 10^-`places`. Ties round to
  /// even.
  int64_t fraction(size_t places) {
    const std::string_view all = digits();
    int64_t value = 0;
    for (size_t i = 0; i < places; ++i)
      value = value * 10 + (i < all.size() ? all[i] - '0' : 0);
    if (all.size() <= places || all[places] < '5')
      return value;
    const bool tie = all[places] == '5' && all.find_last_not_of('0') == places;
    return value + (tie ? value % 2 : 1);
  }

  /// `h:m[:s[.f]] [AM|PM]` and any blanks, in units of 10^-`places` seconds,
  /// where `places` is 6 or 9. It consumes text even if it fails.
  std::optional<int64_t> clock(int places);

  /// An offset from UTC in seconds: `Z`, `UTC`, `+02`, `-0330` or `+05:45:30`.
  std::optional<int64_t> utcOffset();

private:
  template <bool (*Test)(char)>
  std::string_view takeWhile(size_t most) {
    size_t size = 0;
    while (size < most && size < text.size() && Test(text[size]))
      ++size;
    const std::string_view taken(text.data(), size);
    text.remove_prefix(size);
    return taken;
  }

  std::string_view text;
};

} // namespace plait
