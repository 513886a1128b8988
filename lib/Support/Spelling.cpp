#include "plait/Support/Spelling.h"

#include "SpellingParts.h"
#include "plait/Support/TextScanner.h"

namespace plait {
namespace {

using namespace spelling;

void spellBlob(std::string_view bytes, std::string &out) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  out += "\\x";
  for (const char byte : bytes) {
    out += kDigits[static_cast<uint8_t>(byte) >> 4];
    out += kDigits[byte & 0xF];
  }
}

/// For the types whose text has a bounded length.
char *writeValue(char *out, LogicalType type, const Datum &value) {
  switch (type.id) {
  case TypeId::Boolean:
    return writeText(out, value.as<bool>() ? "true" : "false");
  case TypeId::TinyInt:
  case TypeId::SmallInt:
  case TypeId::Integer:
  case TypeId::BigInt:
    return writeInteger(out, value.as<int64_t>());
  case TypeId::Decimal:
    return writeDecimal(out, value.as<Int128>(), type.scale);
  case TypeId::Real:
    return writeReal(out, value.as<float>());
  case TypeId::Double:
    return writeDouble(out, value.as<double>());
  case TypeId::Time:
    return writeClock(out, value.as<uint64_t>(), 6);
  case TypeId::Date:
  case TypeId::Timestamp:
  case TypeId::TimestampNs:
  case TypeId::TimestampTz:
    return writeMoment(out, type.id, value.as<int64_t>());
  case TypeId::Interval:
    return writeInterval(out, value.as<Interval>());
  case TypeId::Null:
  case TypeId::Text:
  case TypeId::Blob:
    break;
  }
  return writeText(out, "NULL");
}

/// Any prefix of a word will do, unless it is ambiguous.
std::optional<Datum> parseBoolean(std::string_view text) {
  const auto abbreviates = [&](std::string_view word) {
    return equalsIgnoringAsciiCase(text, word.substr(0, text.size()));
  };
  const bool yes = abbreviates("true") || abbreviates("yes") ||
                   abbreviates("on") || text == "1";
  const bool no = abbreviates("false") || abbreviates("no") ||
                  abbreviates("off") || text == "0";
  return yes == no ? std::nullopt : std::optional(Datum::of(yes));
}

} // namespace

void spell(LogicalType type, const Datum &value, std::string &out) {
  if (type.id == TypeId::Text) {
    out += value.text();
  } else if (type.id == TypeId::Blob) {
    spellBlob(value.text(), out);
  } else {
    char buffer[kLongest];
    out.append(buffer, writeValue(buffer, type, value) - buffer);
  }
}

std::optional<Datum> parseDatum(LogicalType type, std::string_view text) {
  while (!text.empty() && isAsciiBlank(text.front()))
    text.remove_prefix(1);
  while (!text.empty() && isAsciiBlank(text.back()))
    text.remove_suffix(1);

  switch (type.id) {
  case TypeId::Boolean:
    return parseBoolean(text);
  case TypeId::TinyInt:
  case TypeId::SmallInt:
  case TypeId::Integer:
  case TypeId::BigInt:
    return parseInteger(type.id, text);
  case TypeId::Decimal:
    return parseDecimal(type, text);
  case TypeId::Real:
    return parseReal(text);
  case TypeId::Double:
    return parseDouble(text);
  case TypeId::Time:
    return parseTime(text);
  case TypeId::Date:
  case TypeId::Timestamp:
  case TypeId::TimestampNs:
  case TypeId::TimestampTz:
    return parseMoment(type.id, text);
  case TypeId::Interval:
    return parseInterval(text);
  case TypeId::Null:
  case TypeId::Text:
  case TypeId::Blob:
    break;
  }
  return std::nullopt;
}

} // namespace plait
