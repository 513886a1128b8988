#include "plait/Support/Text.h"

#include <utf8proc.h>

#include <format>

namespace plait {
namespace {

/// Calls `visit(codePoint, bytes)` for each character; an invalid byte comes
/// alone, with a negative code point.
template <typename Visit>
void forEachCharacter(std::string_view text, Visit visit) {
  while (!text.empty()) {
    utf8proc_int32_t codePoint = 0;
    const utf8proc_ssize_t length = utf8proc_iterate(
        reinterpret_cast<const utf8proc_uint8_t *>(text.data()),
        static_cast<utf8proc_ssize_t>(text.size()), &codePoint);
    const size_t taken = length > 0 ? length : 1;
    visit(codePoint, text.substr(0, taken));
    text.remove_prefix(taken);
  }
}

} // namespace

std::string foldCase(std::string_view name) {
  std::string folded;
  folded.reserve(name.size());
  forEachCharacter(name, [&](int32_t codePoint, std::string_view bytes) {
    if (codePoint < 0) {
      folded += bytes;
      return;
    }
    utf8proc_uint8_t lower[4];
    const auto size = utf8proc_encode_char(utf8proc_tolower(codePoint), lower);
    folded.append(reinterpret_cast<const char *>(lower), size);
  });
  return folded;
}

size_t displayWidth(std::string_view text) {
  size_t width = 0;
  forEachCharacter(text, [&](int32_t codePoint, std::string_view) {
    width += codePoint < 0 ? 1 : utf8proc_charwidth(codePoint);
  });
  return width;
}

std::string printable(std::string_view text) {
  std::string shown;
  forEachCharacter(text, [&](int32_t codePoint, std::string_view bytes) {
    if (codePoint == '\n')
      shown += "\\n";
    else if (codePoint == '\r')
      shown += "\\r";
    else if (codePoint == '\t')
      shown += "\\t";
    else if (codePoint < 0)
      shown += std::format("\\x{:02x}", static_cast<uint8_t>(bytes[0]));
    else if (utf8proc_category(codePoint) == UTF8PROC_CATEGORY_CC)
      shown += std::format("\\x{:02x}", codePoint);
    else
      shown += bytes;
  });
  return shown;
}

} // namespace plait
