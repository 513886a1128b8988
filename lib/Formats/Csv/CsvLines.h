#pragma once

#include "Tokenizer.h"

namespace plait::formats {

/// The lines of some CSV text, and their cells. For one thread.
class CsvLines {
public:
  struct Line {
    uint32_t offset = 0;
    uint32_t firstField = 0;
    uint32_t width = 0;
  };

  explicit CsvLines(MemoryAccount &memory)
      : tokens(memory), unescaped(memory) {}

  /// `text` starts a line, and is followed by 64 readable bytes.
  void split(std::string_view text, const CsvDialect &dialect);

  bool isAscii() const { return tokens.isAscii; }
  const std::optional<CsvTokens::Fault> &fault() const { return tokens.fault; }

  size_t size() const { return tokens.lineEnds.size(); }
  /// `index` may be `size()`, for the offset alone.
  uint32_t offsetOf(size_t index) const {
    if (index == 0)
      return 0;
    const uint32_t end = tokens.fieldEnds[tokens.lineEnds[index - 1] - 1];
    const bool isPair =
        text[end] == '\r' && end + 1 < text.size() && text[end + 1] == '\n';
    return end + (isPair ? 2 : 1);
  }
  Line operator[](size_t index) const {
    const uint32_t first = index > 0 ? tokens.lineEnds[index - 1] : 0;
    return {offsetOf(index), first, tokens.lineEnds[index] - first};
  }

  /// As it is written, with any quotes.
  std::string_view field(const Line &line, size_t column) const {
    const uint32_t *end = &tokens.fieldEnds[line.firstField + column];
    const uint32_t begin = column > 0 ? end[-1] + 1 : line.offset;
    return {text.data() + begin, *end - begin};
  }
  bool isBlank(const Line &line) const {
    return line.width == 1 &&
           field(line, 0).find_first_not_of(" \t") == std::string_view::npos;
  }

  /// The text of a field, or a view without data if the field is one of
  /// `nulls`. It lasts until `forgetCells`.
  std::string_view cell(std::string_view field,
                        std::span<const std::string> nulls) {
    if (dialect.isPadded)
      field.remove_prefix(std::min(field.find_first_not_of(' '), field.size()));
    if (dialect.quote && field.starts_with(dialect.quote))
      return unquote(field);
    for (const std::string &null : nulls)
      if (field == null)
        return {};
    return field;
  }
  void forgetCells() { unescaped.reset(); }

private:
  std::string_view unquote(std::string_view field);

  std::string_view text;
  CsvDialect dialect;
  CsvTokens tokens;
  Arena unescaped;
};

} // namespace plait::formats
