#include "SpellingParts.h"
#include "plait/Support/Nested.h"
#include "plait/Support/Spelling.h"
#include "plait/Support/TextScanner.h"

#include <cmath>
#include <format>

namespace plait {
namespace {

bool needsQuotes(std::string_view text) {
  return text.empty() || isAsciiBlank(text.front()) ||
         isAsciiBlank(text.back()) || equalsIgnoringAsciiCase(text, "null") ||
         text.find_first_of("\"'(),:=[]{}") != std::string_view::npos;
}

void appendQuoted(std::string_view text, std::string &out) {
  out += '\'';
  for (const char c : text) {
    if (c == '\'' || c == '\\')
      out += '\\';
    out += c;
  }
  out += '\'';
}

void spellItem(const Nested &value, size_t index, std::string &out,
               const TimeZone *zone) {
  const Item item = value[index];
  if (!item) {
    out += "NULL";
    return;
  }
  const size_t start = out.size();
  spell(value.typeAt(index), *item, out, zone);
  if (value.typeAt(index).isNested() ||
      !needsQuotes(std::string_view(out).substr(start)))
    return;
  const std::string bare = out.substr(start);
  out.resize(start);
  appendQuoted(bare, out);
}

void appendJsonString(std::string_view text, std::string &out) {
  constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view kLetters = "\"\\bfnrt";
  const auto needsEscape = [](char c) {
    return static_cast<uint8_t>(c) < ' ' || c == '"' || c == '\\' || c == 0x7F;
  };
  out += '"';
  while (true) {
    const size_t plain = std::ranges::find_if(text, needsEscape) - text.begin();
    out += text.substr(0, plain);
    if (plain == text.size())
      break;
    if (const size_t at = kEscaped.find(text[plain]); at != kEscaped.npos)
      out.append(1, '\\') += kLetters[at];
    else
      out += std::format("\\u{:04x}", static_cast<int>(text[plain]));
    text.remove_prefix(plain + 1);
  }
  out += '"';
}

/// The value's text form as a JSON string.
void spellAsString(LogicalType type, const Datum &value, std::string &out,
                   const TimeZone *zone) {
  if (type.id == TypeId::Text) {
    appendJsonString(value.text(), out);
    return;
  }
  std::string text;
  spell(type, value, text, zone);
  appendJsonString(text, out);
}

/// In valid JSON a line break can only be a blank, which would end a JSON Lines
/// record.
void appendOnOneLine(std::string_view json, std::string &out) {
  for (const char c : json)
    out += c == '\n' || c == '\r' ? ' ' : c;
}

void spellNestedJson(LogicalType type, const Nested &value, std::string &out,
                     const TimeZone *zone) {
  const bool isObject = type.id == TypeId::Map || type.hasNamedFields();
  out += isObject ? '{' : '[';
  for (size_t index = 0; index < value.size(); ++index) {
    if (index > 0)
      out += ',';
    if (type.id == TypeId::Map) {
      const Nested entry = value.child(index);
      spellAsString(entry.typeAt(0), entry[0].value_or(Datum()), out, zone);
      spellJson(entry.typeAt(1), entry[1], out += ':', zone);
      continue;
    }
    if (isObject) {
      appendJsonString(type.members()[index].name, out);
      out += ':';
    }
    spellJson(value.typeAt(index), value[index], out, zone);
  }
  out += isObject ? '}' : ']';
}

} // namespace

void spelling::spellNested(LogicalType type, const Datum &datum,
                           std::string &out, const TimeZone *zone) {
  const Nested value(type, datum);
  const bool named = type.hasNamedFields();
  const char *brackets = type.isSequence()                 ? "[]"
                         : named || type.id == TypeId::Map ? "{}"
                                                           : "()";
  out += brackets[0];
  for (size_t index = 0; index < value.size(); ++index) {
    if (index > 0)
      out += ", ";
    if (type.id == TypeId::Map) {
      const Nested entry = value.child(index);
      spellItem(entry, 0, out, zone);
      spellItem(entry, 1, out += '=', zone);
      continue;
    }
    if (named) {
      appendQuoted(type.members()[index].name, out);
      out += ": ";
    }
    spellItem(value, index, out, zone);
  }
  out += brackets[1];
}

void spellJson(LogicalType type, const std::optional<Datum> &value,
               std::string &out, const TimeZone *zone) {
  if (!value)
    out += "null";
  else if (type.isNested())
    spellNestedJson(type, Nested(type, *value), out, zone);
  else if (type.id == TypeId::Json)
    appendOnOneLine(value->text(), out);
  else if (type.isFloat() ? std::isfinite(value->as<double>())
                          : type.isNumeric() || type.id == TypeId::Boolean)
    spell(type, *value, out);
  else
    spellAsString(type, *value, out, zone);
}

} // namespace plait
