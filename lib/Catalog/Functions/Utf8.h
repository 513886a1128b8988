#pragma once

#include "plait/Support/TextScanner.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstring>
#include <string_view>

/// Texts as sequences of characters. A TEXT is valid UTF-8, but no function
/// here leaves the bounds of one that is not.
namespace plait::functions {

constexpr bool isAscii(char byte) { return static_cast<uint8_t>(byte) < 0x80; }
constexpr bool startsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

/// Tests eight bytes at a time, and branches only on the length.
inline bool isAllAscii(std::string_view text) {
  if (text.size() < 8)
    return std::ranges::all_of(text, isAscii);
  uint64_t all = 0;
  std::memcpy(&all, &text[text.size() - 8], 8);
  for (uint64_t at = 0, word = 0; at + 8 < text.size(); at += 8) {
    std::memcpy(&word, &text[at], 8);
    all |= word;
  }
  return (all & 0x8080'8080'8080'8080) == 0;
}

inline int64_t countCharacters(std::string_view text) {
  return isAllAscii(text) ? std::ssize(text)
                          : std::ranges::count_if(text, startsCharacter);
}

/// Changes the case of the letters from `First` on in an ASCII text.
template <char First>
void flipAsciiCase(std::string_view text, char *out) {
  constexpr uint64_t kEach = 0x0101'0101'0101'0101;
  const auto flip = [](uint64_t word) {
    // A sum's high bit tells whether its byte has reached that letter.
    const uint64_t letters =
        (word + (0x80 - First) * kEach) & ~(word + (0x80 - First - 26) * kEach);
    return word ^ (letters & 0x80 * kEach) >> 2;
  };
  if (text.size() < 8) {
    for (const char byte : text)
      *out++ = static_cast<char>(flip(byte));
    return;
  }
  for (uint64_t next = 0, word = 0; next < text.size(); next += 8) {
    const size_t at = std::min(next, text.size() - 8);
    std::memcpy(&word, &text[at], 8);
    word = flip(word);
    std::memcpy(out + at, &word, 8);
  }
}

inline std::string_view firstCharacters(std::string_view text, uint64_t count) {
  if (count >= text.size())
    return text;
  size_t size = 0;
  for (uint64_t word = 0; count >= 8; size += 8, count -= 8) {
    std::memcpy(&word, &text[size], 8);
    if (word & 0x8080'8080'8080'8080)
      break;
  }
  for (; size < text.size(); ++size)
    if (startsCharacter(text[size]) && count-- == 0)
      break;
  return text.substr(0, size);
}

inline std::string_view dropCharacters(std::string_view text, uint64_t count) {
  text.remove_prefix(firstCharacters(text, count).size());
  return text;
}

/// Removes and returns the first character of a text that is not empty.
inline std::string_view takeCharacter(std::string_view &text) {
  size_t size = 1;
  while (size < text.size() && !startsCharacter(text[size]))
    ++size;
  const std::string_view character = text.substr(0, size);
  text.remove_prefix(size);
  return character;
}

/// Of a text that is not empty.
inline std::string_view lastCharacter(std::string_view text) {
  size_t start = text.size() - 1;
  while (start > 0 && !startsCharacter(text[start]))
    --start;
  return text.substr(start);
}

/// Of the first character of a text that is not empty.
inline int32_t codePointOf(std::string_view text) {
  constexpr int32_t kReplacementCharacter = 0xFFFD;
  if (isAscii(text.front()))
    return text.front();
  int32_t codePoint = 0;
  utf8proc_iterate(reinterpret_cast<const uint8_t *>(text.data()),
                   std::ssize(text), &codePoint);
  return codePoint < 0 ? kReplacementCharacter : codePoint;
}

inline int32_t toLower(int32_t codePoint) {
  return codePoint < 0x80 ? toAsciiLower(static_cast<char>(codePoint))
                          : utf8proc_tolower(codePoint);
}

} // namespace plait::functions
