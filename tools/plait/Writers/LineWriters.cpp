// The formats that print each row as it comes.

#include "Writer.h"

#include "plait/Support/Spelling.h"
#include "plait/Support/Text.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

namespace plait::shell {
namespace {

/// Prints a line per row, made of one piece of text per cell.
class LineWriter : public Writer {
public:
  explicit LineWriter(const WriterContext &context)
      : out(context.out), columnCount(context.columns.size()) {}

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

  /// A value's text, valid until the next call.
  std::string_view spelling(const Value &value) {
    scratch.clear();
    spell(value.type(), value.datum(), scratch);
    return scratch;
  }

  Output &out;

private:
  size_t columnCount;
  std::string scratch;
};

class CsvWriter final : public LineWriter {
public:
  explicit CsvWriter(const WriterContext &context)
      : LineWriter(context), toTerminal(context.screen.isTerminal) {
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
    if (value.type().id != TypeId::Text)
      spell(value.type(), value.datum(), out.text);
    else if (toTerminal)
      writeField(printable(spelling(value)));
    else
      writeField(spelling(value));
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

  bool toTerminal;
};

/// Also escapes the control characters that JSON allows, for terminals' sake.
void appendJsonString(std::string_view text, std::string &out) {
  constexpr std::string_view kHex = "0123456789abcdef";
  out += '"';
  for (size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<uint8_t>(text[i]);
    // U+0080 to U+009F are C2 80 to C2 9F.
    const bool isC1 = byte == 0xC2 && i + 1 < text.size() &&
                      static_cast<uint8_t>(text[i + 1]) < 0xA0;
    if (isC1)
      byte = static_cast<uint8_t>(text[++i]);

    if (byte == '"' || byte == '\\')
      out += {'\\', text[i]};
    else if (byte == '\n')
      out += "\\n";
    else if (byte == '\t')
      out += "\\t";
    else if (isC1 || byte < 0x20 || byte == 0x7F)
      out += {'\\', 'u', '0', '0', kHex[byte >> 4], kHex[byte & 15]};
    else
      out += text[i];
  }
  out += '"';
}

/// An object per row.
class JsonLinesWriter : public LineWriter {
public:
  explicit JsonLinesWriter(const WriterContext &context) : LineWriter(context) {
    for (const std::string &name : distinctNames(context.columns)) {
      std::string prefix = prefixes.empty() ? "{" : ",";
      appendJsonString(name, prefix);
      prefixes.push_back(prefix + ':');
    }
  }

private:
  void writeCell(size_t column, const Value &value) final {
    out.text += prefixes[column];
    const LogicalType type = value.type();
    if (value.isNull())
      out.text += "null";
    // JSON has no NaN or Infinity, so those become strings.
    else if (type.id == TypeId::Boolean || type.isExactNumeric() ||
             (type.isFloat() && std::isfinite(value.as<double>())))
      spell(type, value.datum(), out.text);
    else
      appendJsonString(spelling(value), out.text);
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
    out.text +=
        value.type().isString() ? escapeMarkdown(value.str()) : value.str();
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
