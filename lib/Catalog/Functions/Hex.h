#pragma once

#include "TextBuilder.h"
#include "plait/Support/TextScanner.h"

#include <charconv>

namespace plait::functions {

constexpr Text kLowerHexDigits = "0123456789abcdef";
constexpr Text kUpperHexDigits = "0123456789ABCDEF";

inline void appendHex(TextBuilder &out, Text bytes,
                      Text digits = kLowerHexDigits) {
  char *room = out.extend(2 * bytes.size());
  if (!room)
    return;
  for (const char byte : bytes) {
    *room++ = digits[static_cast<uint8_t>(byte) >> 4];
    *room++ = digits[byte & 0xF];
  }
}

/// Tells whether `text` is pairs of hex digits, perhaps with blanks between.
inline bool appendFromHex(TextBuilder &out, Text text) {
  const char *const end = text.data() + text.size();
  for (const char *at = text.data(); at != end; ++at) {
    if (isAsciiBlank(*at))
      continue;
    uint8_t byte = 0;
    if (end - at < 2 || std::from_chars(at, at + 2, byte, 16).ptr != at + 2)
      return false;
    out.append(static_cast<char>(byte));
    ++at;
  }
  return true;
}

} // namespace plait::functions
