#include "Json/Records.h"

#include "plait/Storage/SimdTargets.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "Json/Records.cpp"
#include <hwy/foreach_target.h>

#include "Text/ByteMasks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace plait::formats::HWY_NAMESPACE {
namespace {

/// The length of the array, object or string that starts `text`, or 0 if it
/// does not end.
size_t measureValue(std::string_view text) {
  const bool isString = text.front() == '"';
  uint64_t inside = 0;
  uint64_t afterBackslash = 0;
  int64_t depth = 0;
  for (size_t offset = 0; offset < text.size(); offset += 64) {
    const auto find = [&](char byte) HWY_ATTR {
      return findByte(text.data() + offset, text.size() - offset, byte);
    };
    const uint64_t backslashes = find('\\');
    uint64_t quotes = find('"');
    if (const uint64_t doubtful = quotes & (backslashes << 1 | afterBackslash))
      quotes ^= doubtful ^ dropEscaped(text, offset, doubtful, '\\');
    afterBackslash = backslashes >> 63;
    const uint64_t quoted = prefixParity(quotes) ^ inside;
    inside = -(quoted >> 63);
    if (isString && (quotes & ~quoted) != 0)
      return offset + std::countr_zero(quotes & ~quoted) + 1;

    const uint64_t opening = (find('{') | find('[')) & ~quoted;
    for (uint64_t closing = (find('}') | find(']')) & ~quoted; closing != 0;
         closing &= closing - 1)
      if (--depth + std::popcount(opening & (closing ^ (closing - 1))) == 0)
        return offset + std::countr_zero(closing) + 1;
    depth += std::popcount(opening);
  }
  return 0;
}

} // namespace
} // namespace plait::formats::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plait::formats {

HWY_EXPORT(measureValue);

static bool isAnyOf(char byte, std::string_view bytes) {
  return bytes.find(byte) != std::string_view::npos;
}

std::nullopt_t JsonRecords::end(Ending why, size_t offset) {
  reason = why;
  stop = offset;
  return std::nullopt;
}

std::optional<std::string_view> JsonRecords::next() {
  const auto skipBlanks = [&](size_t at) {
    while (at < text.size() && (text[at] == ' ' || text[at] == '\n' ||
                                text[at] == '\r' || text[at] == '\t'))
      ++at;
    return at;
  };
  size_t start = skipBlanks(position);
  if (start == text.size())
    return end(Ending::Clean, position);
  if (layout != Layout::Sequence && text[start] == ']') {
    const size_t after = skipBlanks(start + 1);
    return after == text.size() ? end(Ending::ArrayClosed, start)
                                : end(Ending::Malformed, after);
  }
  if (layout == Layout::ArrayRest) {
    if (text[start] != ',')
      return end(Ending::Malformed, start);
    start = skipBlanks(start + 1);
    if (start == text.size())
      return end(Ending::Incomplete, position);
  }

  const std::string_view rest = text.substr(start);
  size_t size = 0;
  if (rest[0] == '{' || rest[0] == '[' || rest[0] == '"')
    size = HWY_DYNAMIC_DISPATCH(measureValue)(rest);
  else if (!isAnyOf(rest[0], "-0123456789tfnNI"))
    return end(Ending::Malformed, start);
  else
    size = rest.find_first_of(" \n\r\t,]}[{\"");
  if (size == 0 || size == std::string_view::npos)
    return end(Ending::Incomplete, start);
  position = start + size;
  if (layout == Layout::ArrayStart)
    layout = Layout::ArrayRest;
  return rest.substr(0, size);
}

/// A line break lies in no string. So where one parts an object's end from
/// another's start, without a comma, both are records.
static size_t findLastBreak(std::string_view text) {
  const size_t at = text.rfind("\n{");
  if (at == std::string_view::npos)
    return 0;
  const size_t before = text.find_last_not_of(kJsonBlanks, at);
  return before != std::string_view::npos && text[before] == '}' ? at : 0;
}

size_t measureWholeRecords(std::string_view text, bool isArray) {
  using enum JsonRecords::Layout;
  if (const size_t length = isArray ? 0 : findLastBreak(text))
    return length;
  const size_t first = text.find_first_not_of(kJsonBlanks);
  const bool continues = first < text.size() && text[first] == ',';
  const JsonRecords::Layout inArray = continues ? ArrayRest : ArrayStart;
  JsonRecords records(text, isArray ? inArray : Sequence);
  while (records.next()) {
  }
  return records.ending() == JsonRecords::Ending::Malformed
             ? text.size()
             : records.consumed();
}

} // namespace plait::formats
#endif
