// The formats that print each row as it comes.

#include "Writer.h"

#include "plait/Support/Spelling.h"
#include "plait/Support/Text.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace plait::shell {
namespace {

/// Prints a line per row, made of one piece of text per cell.
class LineWriter : public Writer {
public:
  explicit LineWriter(const WriterContext &context)
      : out(context.out), toTerminal(context.screen.isTerminal),
        zone(context.columns.empty() ? nullptr : context.columns[0].zone),
        columnCount(context.columns.size()) {}

  void write(const Result &rows) final {
    for (size_t row = 0, count = rows.rowCount(); row < count; ++row) {
      beginRow();
      for (size_t column = 0; column < columnCount; ++column)
        writeCell(column, rows.value(row, column));
      endRow();
    }
  }

protected:
  virtual void beginRow() {}
  virtual void writeCell(size_t column, const Value &value) = 0;
  virtual void endRow() { out.endLine(); }

  Output &out;
  bool toTerminal;
  const TimeZone *zone;

private:
  size_t columnCount;
};

class CsvWriter final : public LineWriter {
public:
  explicit CsvWriter(const WriterContext &context) : LineWriter(context) {
    for (size_t column = 0; column < context.columns.size(); ++column)
      writeCell(column, context.columns[column].name);
    out.endLine();
  }

private:
  void writeCell(size_t column, const Value &value) override {
    if (column > 0)
      out.text += ',';
    if (value.isNull())
      return;
    // No other type spells a character that needs quotes.
    if (!value.type().isString()) {
      spell(value.type(), value.datum(), out.text, zone);
      return;
    }
    scratch.clear();
    spell(value.type(), value.datum(), scratch, zone);
    if (toTerminal)
      scratch = printable(scratch);
    writeField(scratch);
  }

  void writeField(std::string_view field) {
    const auto needsQuotes = [](char c) {
      return c == ',' || c == '"' || c == '\n' || c == '\r';
    };
    if (!field.empty() && std::ranges::none_of(field, needsQuotes)) {
      out.text += field;
      return;
    }
    out.text += '"';
    for (size_t quote = field.find('"'); quote != std::string_view::npos;
         quote = field.find('"')) {
      out.text.append(field.substr(0, quote + 1)) += '"';
      field.remove_prefix(quote + 1);
    }
    out.text.append(field) += '"';
  }

  std::string scratch;
};

/// Escapes the control characters that JSON allows in strings, from `begin` on.
void escapeForTerminal(std::string &json, size_t begin) {
  constexpr std::string_view kHex = "0123456789abcdef";
  const std::string raw = json.substr(begin);
  json.resize(begin);
  for (size_t i = 0; i < raw.size(); ++i) {
    // U+0080 to U+009F are C2 80 to C2 9F.
    const bool isC1 =
        raw[i] == '\xC2' && static_cast<uint8_t>(raw[i + 1]) < 0xA0;
    const auto byte = static_cast<uint8_t>(raw[isC1 ? ++i : i]);
    if (isC1 || byte == 0x7F)
      json += {'\\', 'u', '0', '0', kHex[byte >> 4], kHex[byte & 15]};
    else
      json += raw[i];
  }
}

/// An object per row.
class JsonLinesWriter : public LineWriter {
public:
  explicit JsonLinesWriter(const WriterContext &context) : LineWriter(context) {
    for (const std::string &name : distinctNames(context.columns)) {
      std::string prefix = prefixes.empty() ? "{" : ",";
      spellJson(TypeId::Text, Value(name).datum(), prefix);
      prefixes.push_back(prefix + ':');
    }
  }

private:
  void writeCell(size_t column, const Value &value) final {
    const size_t begin = out.text.size();
    out.text += prefixes[column];
    spellJson(value.type(),
              value.isNull() ? std::nullopt : std::optional(value.datum()),
              out.text, zone);
    if (toTerminal)
      escapeForTerminal(out.text, begin);
  }

  void endRow() override {
    out.text += '}';
    out.endLine();
  }

  /// What precedes each column's value.
  std::vector<std::string> prefixes;
};

/// The same objects, in one array.
class JsonWriter final : public JsonLinesWriter {
public:
  explicit JsonWriter(const WriterContext &context) : JsonLinesWriter(context) {
    out.text += '[';
  }

  void finish() override {
    out.text += ']';
    out.endLine();
  }

private:
  void beginRow() override {
    if (std::exchange(hasRows, true)) {
      out.text += ',';
      out.endLine();
    }
  }
  void endRow() override { out.text += '}'; }

  bool hasRows = false;
};

/// Keeps `text` from being read as markup.
std::string escapeMarkdown(std::string_view text) {
  constexpr std::string_view kMarkup = "\\`*_[]<>|&~$";
  const auto inWord = [&](size_t i) {
    return i < text.size() && std::isalnum(static_cast<uint8_t>(text[i]));
  };
  std::string escaped;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool joinsWords = text[i] == '_' && inWord(i - 1) && inWord(i + 1);
    if (!joinsWords && kMarkup.find(text[i]) != std::string_view::npos)
      escaped += '\\';
    escaped += text[i];
  }
  return printable(escaped);
}

class MarkdownWriter final : public LineWriter {
public:
  explicit MarkdownWriter(const WriterContext &context) : LineWriter(context) {
    for (const ColumnInfo &column : context.columns)
      writeCell(0, column.name);
    endRow();
    for (const ColumnInfo &column : context.columns)
      out.text += column.type.isNumeric() ? "|---:" : "|---";
    endRow();
  }

  /// Only a blank line ends a table.
  void finish() override { out.endLine(); }

private:
  void writeCell(size_t, const Value &value) override {
    out.text += "| ";
    out.text += value.type().isString() ? escapeMarkdown(value.str(zone))
                                        : value.str(zone);
    out.text += ' ';
  }

  void endRow() override {
    out.text += '|';
    out.endLine();
  }
};

} // namespace

std::vector<std::string> distinctNames(const std::vector<ColumnInfo> &columns) {
  std::unordered_set<std::string> taken;
  for (const ColumnInfo &column : columns)
    taken.insert(column.name);

  std::vector<std::string> names;
  std::unordered_map<std::string, size_t> lastSuffix;
  for (const ColumnInfo &column : columns) {
    std::string name = column.name;
    const auto [suffix, isFirst] = lastSuffix.try_emplace(name, 0);
    while (!isFirst && !taken.insert(name).second)
      name = column.name + '_' + std::to_string(++suffix->second);
    names.push_back(std::move(name));
  }
  return names;
}

std::unique_ptr<Writer> makeCsvWriter(const WriterContext &context) {
  return std::make_unique<CsvWriter>(context);
}

std::unique_ptr<Writer> makeJsonWriter(const WriterContext &context) {
  return std::make_unique<JsonWriter>(context);
}

std::unique_ptr<Writer> makeJsonLinesWriter(const WriterContext &context) {
  return std::make_unique<JsonLinesWriter>(context);
}

std::unique_ptr<Writer> makeMarkdownWriter(const WriterContext &context) {
  return std::make_unique<MarkdownWriter>(context);
}

} // namespace plait::shell
