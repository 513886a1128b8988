#include "TextBuilder.h"

#include <utf8proc.h>

namespace plait::functions {

void TextBuilder::appendCodePoint(int32_t codePoint) {
  uint8_t encoded[4];
  const size_t length = utf8proc_encode_char(codePoint, encoded);
  append({reinterpret_cast<const char *>(encoded), length});
}

void TextBuilder::appendRepeated(Text text, uint64_t count) {
  if (text.empty() ||
      !reserve(text.size() * std::min<uint64_t>(count, kLongest + 1)))
    return;
  for (; count > 0; --count)
    append(text);
}

bool TextBuilder::grow(size_t more) {
  char *larger = nullptr;
  if (more > kLongest - size) {
    context.fail("out of memory: a string cannot be longer than 1 GiB");
  } else {
    capacity = std::clamp(2 * capacity, size + more, kLongest);
    larger = context.allocate(capacity);
  }
  outOfMemory = larger == nullptr;
  if (larger)
    std::copy_n(std::exchange(bytes, larger), size, larger);
  return !outOfMemory;
}

std::optional<StringView> TextBuilder::keep() {
  if (outOfMemory)
    return std::nullopt;
  if (bytes != scratch || size <= StringView::kInlineSize)
    return StringView({bytes, size});
  char *lasting = context.allocate(size);
  if (!lasting)
    return std::nullopt;
  std::copy_n(bytes, size, lasting);
  return StringView({lasting, size});
}

} // namespace plait::functions
